/** A step of a run, or a group of the visitor's own samples. With `rival`, the step where that run's answer was missed. */
interface CasePlace {
  subject: string;
  index?: number;
  rival?: string;
}

interface OpenedCase {
  title: string;
  /** What the subject's cases are called; null for a run, whose cases are its steps. */
  groups: string[] | null;
  count: number;
  model: string | null;
  settings: Settings;
  original: DescribedStep;
  map: [x: number, y: number][] | null;
  notes: string[];
}

type Changes = Record<string, Setting>;
type Marked = [text: string, differs: boolean][];

interface CaseView extends DescribedStep {
  pieces: Marked[];
  cells: [a: number, b: number, same: boolean, odds: string | null][] | null;
  threshold: number;
  warnings: StepWarning[];
  corrections: number;
  /** The what-if settings that mean something for this judge and this kind of case. */
  controls: string[];
  /** Null for samples that are no step of a run. */
  endings: Endings | null;
}

/** One rollout, run to its end several times. */
interface EndedRollout {
  place: number;
  /** The end of its whole path. */
  text: string;
  endings: { text: string; ballot: string | null; cut: boolean }[];
  /** The one under null holds for every answer that it never gave. */
  intervals: [ballot: string | null, low: number, high: number][];
}

interface Finding {
  a: number;
  b: number;
  merged: boolean;
  outcome: "differ" | "same" | "unknown";
  text: string;
  /** Whether it is among the few that sum up the step. */
  telling: boolean;
}

interface Endings {
  /** The limit on runs of one rollout. */
  most: number;
  answers: { ballot: string; name: string }[];
  rows: EndedRollout[];
  findings: Finding[];
}

interface PairView {
  a: number;
  b: number;
  explanation: string;
}

interface JudgeFile {
  kind: string;
  threshold: number;
  labels: number;
  weights: Record<string, number>;
}

interface Example {
  key: string;
  inputs: number[];
  /** Null if it was skipped. */
  same: boolean | null;
}

interface Teachable {
  judge: JudgeFile;
  signs: Record<string, number>;
  pairs: { a: number; b: number; same: boolean; inputs: number[]; pieces: Marked[] }[];
}

interface StepChange {
  step: number;
  clusters: number[];
  semantic_entropy: number[];
  branching_factor: number[];
  other_beams: boolean;
}

interface JudgeScore {
  different_pairs: number;
  same_pairs: number;
  wrong_merges: number;
  wrong_splits: number;
  judge: string;
  mistakes: { texts: string[]; explanation: string }[];
}

interface Miss {
  cause: string;
  step: number;
  node: number | null;
  explanation: string;
}

interface Replies {
  "clusters.open_case": OpenedCase;
  "clusters.view": CaseView;
  "clusters.pair": PairView;
  "clusters.teachable": Teachable;
  "clusters.open_judge": JudgeFile;
  "clusters.positions": NonNullable<OpenedCase["map"]>;
  "clusters.continue_from": Whole;
  "clusters.export_corrections": string;
  "clusters.survey_step": StepChange | null;
  "clusters.miss": Miss;
  "clusters.score": JudgeScore;
  "endings.own_copy": Whole;
  "endings.advance": { done: number; finished: boolean; kept: number };
}

/** Clusters made by hand, and the what-if settings of the judge that they overrule. */
interface ByHand {
  labels: number[];
  changes: Changes;
  pairs: number;
}

/** All that the visitor has changed about one run or one set of samples, which is its parent. */
interface Edits {
  changes: Changes;
  byHand: Record<number, ByHand>;
}

interface WorkKinds {
  judge: WorkBase & { kind: "judge"; start: JudgeFile; answers: Example[]; corrected: Record<string, Example[]> };
  corrections: WorkBase &
    Edits & { kind: "corrections"; parent: string; title: string; unit: string; grades?: Record<number, boolean> };
}

interface View {
  /** `followed` is where Explore stood at the time. */
  clusters: CasePlace & { followed: string };
}
