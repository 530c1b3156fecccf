// What the store holds. Each tab's replies.d.ts adds its own part of the view, and its own kinds of work.

/** Where the visitor is, and what they have set and typed. */
interface View {
  visitor: string;
  tab: string;
  /** What an empty model setting means on this server. */
  "default model": string;
  /** Only those that the visitor changed. */
  settings: Record<string, Setting>;
  /** Of the taught judge for new sets of questions. */
  "answer weights": string | null;
  /** A new set that Questions is to start on. */
  "questions to judge": string | null;
  /** The turns before the prompt, in Explore and in a race. */
  earlier: Message[];
  [draft: `draft ${string}`]: Setting | Setting[];
}

interface WorkBase {
  id: string;
  /** Removing the parent removes this too. */
  parent?: string;
  made: number;
}

interface RunWork extends WorkBase {
  kind: "run";
  source: "live" | "opened" | "benchmark" | "recorded";
  /** A file's name, or a lane's. */
  title?: string;
  /** A branch's original, which is also its parent. */
  root?: string;
  header: Header;
  outcome: Outcome | null;
}

interface WorkKinds {
  run: RunWork;
}

type Work = WorkKinds[keyof WorkKinds];

interface Piece {
  first: number;
  text: string;
}

interface Upload {
  name: string;
  base64: string;
  pasted?: boolean;
}

/** Belongs to this browser tab, and survives a reload. */
interface ViewStore {
  get<Key extends keyof View>(key: Key): Partial<View>[Key];
  set<Key extends keyof View>(key: Key, value: View[Key]): void;
  watch(key: keyof View, listener: () => unknown): void;
}

/** What the visitor made. It stays in this browser until they remove it, whatever becomes of the server. */
interface WorkStore {
  /** Oldest first. */
  all(): Work[];
  ofKind<Kind extends keyof WorkKinds>(kind: Kind): WorkKinds[Kind][];
  find(id: string): Work | undefined;
  get<Kind extends keyof WorkKinds>(kind: Kind, id: string | null | undefined): WorkKinds[Kind] | undefined;
  put(item: Work): void;
  /** Returns the ids that went: this one, and all that hung from it. */
  remove(id: string): string[];
  /** The bulk of an item is kept in pieces, so that a run grows by one small write a step. Piece 0 starts afresh. */
  addPiece(id: string, piece: Piece): void;
  pieces(id: string): Promise<Piece[]>;
  watch(listener: () => unknown): void;
}
