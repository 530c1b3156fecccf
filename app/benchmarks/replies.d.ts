type Shares = Record<string, number>;

interface Ranking {
  p_best: Record<string, number[]>;
  mean_p_best: Shares;
}

interface Grid {
  decoder: string;
  budget: number;
  m: number[];
  L: number[];
  accuracy: (number | null)[][];
  mean_tokens: number[][];
}

/** Variants that differ in one setting alone, by their places in `ablations`. */
interface Sweep {
  decoder: string;
  budget: number;
  setting: string;
  fixed: string;
  points: number[];
}

/** One model on one data set, in one folder. */
interface Panel extends Ranking {
  source: string;
  model: string;
  dataset: string;
  problemRange: string | null;
  problemsKey: string;
  papers: Ranking;
  points: Point[];
  same_problems: boolean;
  frontier: Partial<Record<CostAxis, number[]>>;
  ablations: Point[];
  grids: Grid[];
  sweeps: Sweep[];
}

interface FolderAbout {
  plan: { model: string; settings: Settings } | null;
  request: { limit: number | null } | null;
}

interface BenchView {
  folders: Record<string, FolderAbout>;
  panels: Panel[];
  overall: Ranking & { panels: number };
}

interface PaperSetting {
  model: string;
  dataset: string;
  budget: number;
}

interface Catalogue {
  recorded: string[];
  own: string[];
  datasets: string[];
  lambdas: number[];
  reported: {
    table_3: { mean_p_best: Shares };
    table_4: PaperSetting & { rows: Point[] };
    table_5: PaperSetting & Grid;
  };
}

interface Paired {
  n: number;
  fixed: string[];
  broken: string[];
  difference: number;
  interval: [low: number, high: number];
}

interface FolderChanges {
  changes: (Paired & PaperSetting & { decoder: string; variant: string; before: Point; after: Point })[];
  folders: Record<string, FolderAbout>;
  settings: Record<string, [Setting, Setting]> | null;
  otherProblems: boolean;
}

/** Names a point for the server. `label` is for its lane in Compare, and `name` for the list of problems. */
interface PointPick extends PaperSetting {
  source: string;
  decoder: string;
  variant: string;
  accuracy: number;
  label: string;
  name: string;
}

interface ListedRun {
  id: string;
  prompt: string;
  correct: boolean;
  tokens: number;
}

interface DecodingOffer {
  model: string;
  needsData: boolean;
  refusal: string | null;
}

interface BenchStanding {
  source: string;
  count: number;
  model: string;
  seed: number;
  length: number;
  done: number;
  total: number;
  secondsLeft: number | null;
}

interface Replies {
  "benchmarks.catalogue": Catalogue;
  "benchmarks.upload": string;
  "benchmarks.restore": null;
  "benchmarks.view": BenchView;
  "benchmarks.csv": string;
  "benchmarks.comparable": [before: string, after: string][];
  "benchmarks.changes": FolderChanges;
  "bench_problems.listing": ListedRun[];
  "bench_problems.against": Pick<Paired, "n" | "difference" | "interval"> | null;
  "bench_problems.open_runs": { race: RaceReply } | { again: DecodingOffer };
  "bench_problems.decode_again": { runs: Whole[]; tokens: number };
  "bench_problems.decoded": RaceReply;
  "bench_run.start": BenchStanding;
  "bench_run.resume": BenchStanding;
  "bench_run.advance": BenchStanding;
}

interface WorkKinds {
  results: WorkBase & { kind: "results"; title: string };
}

interface View {
  /** Empty for all the folders that come with the package. */
  "bench source": string;
  "bench folders": string[];
  "bench plot": string;
  "bench cost": CostAxis;
  "bench run": BenchStanding;
}
