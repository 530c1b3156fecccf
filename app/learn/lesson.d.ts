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
  /** Tells the visitor what to try with the controls. */
  prompt: string;
  /**
   * The closing words of a page that has no recorded step to point to. They link to the race in Compare, or with
   * `inQuestions` to the Questions tab.
   */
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
    /** The controls' values that show the answer in the picture. */
    state: LessonState;
    answer(data: LessonData, state: LessonState): string;
    caveat?(data: LessonData): string;
  };
}
