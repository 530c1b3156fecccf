interface RaceReply {
  runs: Whole[];
  labels: string[];
  correct: (boolean | null)[];
  /** The reason for each grade, also where the grader cannot tell. A race that an older page kept has none. */
  why?: (string | null)[];
  expected: string;
}

interface SetStanding {
  id: string;
  model: string;
  seed: number;
  length: number;
  asked: number;
  points: Point[];
  frontier: number[];
  problems: { id: string; prompt: string; correct: Record<string, boolean> }[];
  done: number;
  total: number;
  secondsLeft: number | null;
}

interface Replies {
  "race.recorded": RaceReply;
  "race.start": RaceReply;
  "race.grade": Required<Pick<RaceReply, "correct" | "why">>;
  "race.advance": News[];
  "problem_set.start": SetStanding;
  "problem_set.advance": SetStanding;
  "problem_set.open_problem": RaceReply;
}

interface RaceWork extends WorkBase, Omit<RaceReply, "runs"> {
  kind: "race";
  title: string;
  source: RunWork["source"];
  runs: string[];
}

interface ProblemsWork extends WorkBase {
  kind: "problems";
  title: string;
  pasted: string;
  standing: SetStanding;
}

interface WorkKinds {
  race: RaceWork;
  problems: ProblemsWork;
}

interface View {
  "compare mode": string;
  /** Null for the recorded race. */
  race: string | null;
  "problem set": string;
}
