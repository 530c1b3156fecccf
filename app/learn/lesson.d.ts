// biome-ignore lint/suspicious/noExplicitAny: each lesson has a state and a reply of its own, which only it reads
type LessonData = any;
type LessonState = Record<string, LessonData>;
type SetLessonState = (change: LessonState) => void;

/** One screen of a lesson. */
interface LessonPage {
  key: string;
  lesson: number;
  short?: string;
  title: string;
  text: string[];
  formulas?: [notation: string, label: string][];
  /** What to try. */
  prompt: string;
  /** The closing words, where no recorded step is its sighting. */
  inTheRace?: string;
  inQuestions?: string;
  /** The controls' first values. */
  start: LessonState;
  request(state: LessonState): [name: string, state: object];
  controls?: ((set: SetLessonState) => { element: HTMLElement; show(state: LessonState): void })[];
  picture?(data: LessonData, state: LessonState, set: SetLessonState): import("../../semie/view/static/dom.js").Child;
  figures?: { title: string; height: number; draw(canvas: HTMLElement, data: LessonData, state: LessonState): void }[];
  readout(data: LessonData, state: LessonState): string | string[];
  question: {
    ask: string;
    options: string[];
    right: number;
    /** The one that shows the answer. */
    state: LessonState;
    answer(data: LessonData, state: LessonState): string;
    caveat?(data: LessonData): string;
  };
}
