interface Recording {
  name: string;
  id: string;
  title: string;
  /** The step that shows its point, counted from 1. */
  step: number | null;
  note: string;
  /** From how many tries. */
  picked: string;
  /** The five-token recording of the same prompt. */
  twin: string | null;
  /** A recording to compare it with. */
  beside: string | null;
}

interface Replies {
  "explore.recordings": Recording[];
  "explore.open_recording": Whole[];
  "explore.open_file": Whole[];
  "explore.start": Whole;
  "explore.continue_from": Whole;
  "explore.save": string;
  "explore.export": string;
}

interface View {
  /** The run on show, or null after Reset. `node` and `play` are requests, which Explore clears. */
  explore: { run: string; step?: number; node?: number | null; play?: boolean } | null;
  /** Whether the inspector is open. */
  details: boolean;
  "run on show": string | null;
  /** The form as it stood when that run came on show. While it stays so, Step and Play go on with the run. */
  "form on show": string;
}
