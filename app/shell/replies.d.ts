// What the server replies, by action. Each tab's replies.d.ts adds its own.

interface Outcome {
  text: string;
  score: number;
  tokens: number;
}

/** New frames, with the piece of the trace that the browser keeps. A recording has none. */
interface News extends NewFrames {
  outcome: Outcome | null;
  piece: string | null;
}

interface Whole extends News, AllFrames {
  id: string;
}

interface ServerStatus {
  model: string;
  dtype: string | null;
  activity: string;
  progress: number | null;
  /** Of the visitors' allowance, if they spend the host's key. */
  requestsLeft: number | null;
  /** Visitors who are using the models now. */
  others: number;
  /** Bytes of the memory budget. */
  held: number;
}

interface FieldSpec {
  name: string;
  label: string;
  help: string;
  kind: "flag" | "text" | "whole" | "number";
  choices: string[];
  group: string;
}

/** form.py's `describe_form`. It comes with the page. */
interface FormSpec {
  fields: FieldSpec[];
  /** `runs` is false for one that the model server cannot run. */
  decoders: Record<string, { label: string; colour: string; defaults: Settings; pinned: Settings; runs: boolean }>;
  /** The one that Explore uses until the visitor chooses. */
  decoder: string;
  /** The decoders that are ticked at first. */
  usual: string[];
  model: string;
  models: string[];
  shared: boolean;
  lendsKey: boolean;
  /** Of the taught judge that the server was started with. */
  judgeWeights: string | null;
  /** Whether the models are those of a model server. */
  served: boolean;
}

/** One configuration on a token–accuracy plot. */
interface Point {
  decoder: string;
  budget: number;
  variant: string;
  n: number;
  correct: number;
  accuracy: number;
  interval: [low: number, high: number];
  mean_tokens: number;
  mean_computed_tokens: number | null;
  mean_judge_pairs: number | null;
  mean_seconds: number | null;
  /** The settings that its variant names. */
  settings: Record<string, string>;
  misses: Record<string, number> | null;
  best_accuracy: number | null;
  efficiency?: number | null;
}

type CostAxis = "mean_tokens" | "mean_computed_tokens" | "mean_seconds";

interface Replies {
  "shell.status": ServerStatus;
  "shell.warm_up": string;
  "shell.read_chat": { prompt: string; earlier: Message[]; system: string | null; warning: string };
  "shell.stop": null;
  "shell.forget": null;
  "runs.whole": Whole;
  "runs.step": News;
  "runs.restore": null;
}

interface Window {
  gradio_config: {
    root: string;
    api_prefix: string;
    components: { id: number; props: { value?: string; server_fns?: string[] } }[];
  };
}
