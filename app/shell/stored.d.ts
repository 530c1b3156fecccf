// The types of what the browser stores. The types of the server's replies are generated from Python by
// .ci/reply_types.py.

type Changes = Record<string, Setting>;

/**
 * What Clusters shows: a step of a run, or a question of a set. With `rival`, it is the step where that run's answer
 * was missed.
 */
interface CasePlace {
  subject: string;
  index?: number;
  rival?: string;
  /** The what-if settings. They are dropped when the visitor leaves this place. */
  changes?: Changes;
  /** The places of the two wordings whose verdict is on show. */
  pair?: number[];
}

interface View {
  tab: string;
  "work lost": boolean;
  /** What an empty model setting means on this server. */
  "default model": string;
  /** The settings that the visitor changed. */
  settings: Changes;
  /** The weights of the taught judge that new sets of questions use. */
  "answer weights": string | null;
  /** Maps the text of weights that were put to use to the id of the taught judge that they came from. */
  "judges of weights": Record<string, string>;
  /** The turns before the prompt, in Explore and in a race. */
  earlier: Message[];
  [draft: `draft ${string}`]: Setting | Setting[];
  /** The run on show, or null after Reset. `node` and `play` are requests, which Explore clears. */
  explore: { run: string; step?: number; node?: number | null; play?: boolean } | null;
  details: boolean;
  pasting: boolean;
  /** The name of what Explore adds to a typed prompt. */
  "prompt ending": string;
  /** The two runs that Compare shows side by side, for as long as the race with this id is on show. */
  pair: { race: string | null; runs: string[] } | null;
  /** The words typed in “Edit and continue”, and the run, node and offset that they were typed for. */
  rewriting: { place: unknown[]; words: string } | null;
  "run on show": string | null;
  /**
   * The prompt and settings as they were when that run came on show. While they are unchanged, Step and Play go on with
   * the run instead of starting a new one.
   */
  "form on show": string;
  /** Asks Compare to scroll to the race, as `tour` asks Explore to start the tour. Each tab clears its request. */
  "race wanted": boolean;
  tour: boolean;
  /** Whether a folded part is open. */
  [fold: `open ${string}`]: boolean;
  /** The id of the race on show, or null for the recorded race. */
  race: string | null;
  /** The results that Compare shows. The empty string means all the folders that come with the package. */
  "bench source": string;
  "bench folders": string[];
  "bench plot": string;
  "bench cost": CostAxis;
  "bench all decoders": boolean;
  /** The list of problems under the plot: its plot's key, the names of points A and B, and which rows it shows. */
  "bench problems": { plot: string; a: string; b?: string; filter: string; allRows?: boolean } | null;
  /**
   * The place open in Clusters. `followed` is Explore's run and step when that place was opened, so that Clusters can
   * tell whether Explore has moved since. It is empty if Explore had no step yet.
   */
  clusters: CasePlace & { followed: string };
  /** For each run and step, the two wordings whose endings are compared, or null for all of the step's wordings. */
  "endings pair": Record<string, number[] | null>;
  /** The run that was last chosen to be compared with the one in Clusters. */
  "clusters rival": { subject: string; rival: string };
  questions: string;
  /** The set whose table shows every row. */
  "questions all rows": string;
  /** The sentence that the visitor chose in an answer. */
  "questions sentence": { set: string; index: number; place: number };
  "questions order": { column: string; falling: boolean };
  /**
   * For each set, the doubt from which an answer is flagged. The next field holds the question whose answer is on show.
   */
  "questions flag": Record<string, number>;
  "questions answer": Record<string, number | undefined>;
  lesson: string;
}

type CostAxis = "mean_tokens" | "mean_computed_tokens" | "mean_seconds";

interface WorkBase {
  id: string;
  /** Removing the parent removes this too. */
  parent?: string;
  made: number;
}

interface RunWork extends WorkBase {
  kind: "run";
  source: "live" | "opened" | "benchmark" | "recorded";
  /** The name of the file that it was opened from, or of its lane in a race. */
  title?: string;
  /** A branch's original, which is also its parent. */
  root?: string;
  /** The recording that it is a copy of. The copy is made to store new endings. */
  copyOf?: string;
  header: Header;
  outcome: Outcome | null;
}

type Job<Kind, Fields> = WorkBase & { kind: Kind; title: string; done: number; total: number } & Fields;
type JobWork = WorkKinds["race" | "benchmark" | "samples" | "endings" | "survey"];
type ProblemOrigin = { source: string; problem: string; data: string };
/** Clusters made by hand, the what-if settings that they overruled, and when they were made. */
type ByHand = { labels: number[]; changes: Changes; pairs: number; made: number };
/** A pair of texts that the visitor labelled for the judge. `same` is null if the pair was skipped. */
type Example = { key: string; inputs: number[]; same: boolean | null };

interface WorkKinds {
  run: RunWork;
  race: Job<"race", Omit<RaceReply, "runs"> & { runs: string[]; source: RunWork["source"]; origin?: ProblemOrigin }>;
  /** `source` names its results. It is the job's id, or in one from an earlier release the folder that it wrote to. */
  benchmark: Job<"benchmark", { source: string; about: string }>;
  /** A set of questions with their samples. It is `single` if it was made in Clusters and has only one question. */
  samples: Job<"samples", { single: boolean }>;
  /**
   * Runs the rollouts of step `index` to their ends. With no `index`, it runs on from each sentence of the run's
   * answer.
   */
  endings: Job<"endings", { parent: string; index?: number; places?: number[]; runs?: number }>;
  survey: Job<"survey", { parent: string; changes: Changes }>;
  results: WorkBase & { kind: "results"; title: string };
  judge: WorkBase & {
    kind: "judge";
    start: Weights;
    answers: Example[];
    corrected: Record<string, Example[]>;
    /** The name of the file that it was opened from. */
    title?: string;
    /** Corrections from before this time do not teach it, since `start` may have learned from them. */
    since?: number;
  };
  corrections: WorkBase & {
    kind: "corrections";
    parent: string;
    title: string;
    unit: string;
    byHand: Record<number, ByHand>;
    grades?: Record<number, boolean>;
    rulings?: Record<number, Record<number, boolean>>;
    /** The what-if settings to open with. Only earlier releases stored these. */
    changes?: Changes;
  };
  /** A race on a set from an earlier release. It holds its figures but no rows, so it can only be read. */
  problems: WorkBase & {
    kind: "problems";
    title: string;
    pasted: string;
    standing: Record<"seed" | "length" | "done" | "total", number> & {
      model: string;
      points: Point[];
      frontier: number[];
      problems: { prompt: string; correct: Record<string, boolean> }[];
    };
  };
}

type Work = WorkKinds[keyof WorkKinds];

interface Window {
  gradio_config: {
    root: string;
    api_prefix: string;
    components: { id: number; props: { value?: string; server_fns?: string[] } }[];
  };
}
