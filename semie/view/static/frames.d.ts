// What frames.py sends. These types are global, so that scripts can name them without an import.

type Setting = string | number | boolean | null;

interface Settings extends Record<string, Setting> {
  decoder: string;
  judge: string;
  budget: number;
  max_tokens: number;
  seed: number;
  cap: boolean;
}

interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

interface Header {
  model: string;
  prompt: string;
  /** The turns before the prompt. A header that a browser has kept may have none. */
  earlier?: Message[];
  settings: Settings;
  label: string;
  colour: string;
  /** Whether a judge groups this decoder's rollouts. */
  judged: boolean;
  /** Whether a user taught that judge. */
  taught?: boolean;
  /** Whether it is SEMIE with parts that the paper does not have. */
  extended: boolean;
  /** What the model's server could not tell. Empty for a local model. */
  caveat: string;
  /** If not, every probability, score and token entropy is a stand-in. */
  scored: boolean;
  origin: { step: number; description: string } | null;
}

interface Candidate {
  id: number;
  place: number;
  parent: number | null;
  text: string;
  count: number;
  cluster: number;
  fate: "kept" | "merged" | "pruned";
  why: string;
  finished: boolean;
  probability: number;
  share: number;
  reading: string | null;
  tokenEntropies: number[];
}

interface TreeNode extends Candidate {
  row: number;
  position: number;
  /** The text in pieces, where any of it is thinking. */
  parts?: [text: string, isThinking: boolean][];
  /** Added in the browser. */
  step: number;
}

interface StepWarning {
  title: string;
  text: string;
  places: number[];
}

interface Cost {
  generated_tokens: number;
  computed_tokens: number;
  judge_pairs: number;
  seconds: number;
}

interface DescribedStep {
  headline: string;
  /** Whether a judge read this step's rollouts. */
  meanings: boolean;
  weighing: string;
  derivation: [words: string, arithmetic: string][];
  clusters: { letter: string; mass: number; kept: boolean }[];
  entropy: number | null;
  lexical: number | null;
  tokenEntropy: number;
  width: number;
  narrowed: boolean;
  edit: string | null;
  nodes: Candidate[];
}

/** A node, or null for the prompt, with a share of the weight that is in play. */
type Flow = [node: number | null, weight: number];

/** A cluster as a node of the graph. `lead` speaks for it. */
interface Meaning {
  lead: number;
  weight: number;
  sources: Flow[];
}

interface Frame extends DescribedStep {
  nodes: TreeNode[];
  /** The heaviest first. */
  cards: Meaning[];
  /** Earlier answers, and beams that wait. */
  passing: Flow[];
  leader: number;
  fork: boolean;
  spent: Cost;
  warnings: StepWarning[];
}

interface Ending {
  node: number;
  text: string;
  /** Without the thinking. */
  said: string;
  cut: boolean;
  rule: "vote" | "score";
  why: string;
  /** Whether the rule ended the run, and the beams that were left unfinished, where they carry weight. */
  settled: boolean;
  open: Flow[];
  /** The best first. `ballot` and `votes` are given where the answers voted. */
  answers: {
    node: number;
    text: string;
    /** The sentence that sets its group apart. */
    telling: string;
    final: string | null;
    cut: boolean;
    won: boolean;
    score: number;
    ballot: string | null;
    votes: number | null;
  }[];
}

/** The frames from `first` on. */
interface NewFrames {
  first: number;
  steps: Frame[];
  answer: Ending | null;
}

interface AllFrames extends NewFrames {
  header: Header;
}
