interface QuestionRow {
  question: string;
  answer: string;
  cut: boolean;
  gold: string;
  correct: boolean | null;
  /** Given for every grade, also where the grader cannot tell. */
  why: string | null;
  entropy: number;
  meanings: { mass: number; text: string }[];
  warnings: string[];
}

/** How well one score predicts a wrong answer. */
interface Detection {
  name: string;
  label: string;
  auroc: number;
  interval: [low: number, high: number];
  roc: [rightFlagged: number, wrongFlagged: number][];
  rejection: [refused: number, accuracy: number][];
}

interface QuestionsView {
  title: string;
  total: number;
  asked: { model: string; seed: number; samples: number; length: number; system: Setting; think: Setting } | null;
  judge: string;
  notes: string[];
  warnings: string[];
  /** The questions that are judged so far. */
  rows: QuestionRow[];
  scores: Detection[];
}

interface Replies {
  "questions.start": { id: string; total: number; piece: string };
  "questions.restore": null;
  "questions.advance": { pieces: Piece[]; done: number; total: number; secondsLeft: number | null };
  "questions.view": QuestionsView;
  "questions.csv": string;
}

interface WorkKinds {
  /** A `single` one was brought to Clusters, and has only one question. */
  samples: WorkBase & { kind: "samples"; title: string; done: number; total: number; single: boolean };
}

interface View {
  questions: string;
  "questions order": { column: string; falling: boolean };
  /** By set. An answer is flagged where its entropy is above this. */
  "questions threshold": Record<string, number>;
}
