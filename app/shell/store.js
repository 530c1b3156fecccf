// The page's one store: `view` holds where the visitor is, and `work` what they made. The tabs share nothing else.
import { site } from "../site/replies.js";
import { showError } from "./errors.js";

// A site's name includes its folder, since sites in several folders of one host would otherwise share their storage.
const NAME = site ? `semie ${new URL(".", location.href).pathname}` : "semie";
const changes = new EventTarget();

/** @param {keyof View | "work"} part */
function announce(part) {
  changes.dispatchEvent(new Event(part));
  changes.dispatchEvent(new Event("any"));
}

/**
 * Calls `listener` after every change to the view or the work.
 * @param {() => unknown} listener
 */
export const watchStore = (listener) => changes.addEventListener("any", () => listener());

/**
 * Returns the result of `use`, or undefined if it throws, as it does where the browser blocks its storage or has no
 * room.
 * @type {<Result>(use: () => Result) => Result | undefined}
 */
function ifAllowed(use) {
  try {
    return use();
  } catch {}
}

/** @type {Partial<View>} */
const values = JSON.parse(ifAllowed(() => sessionStorage.getItem(`${NAME} view`)) ?? "{}");

/** Where the visitor is, and what they have set and typed. It belongs to this browser tab, and survives a reload. */
export const view = {
  /** @type {<Key extends keyof View>(key: Key) => Partial<View>[Key]} */
  get: (key) => values[key],

  /** @type {<Key extends keyof View>(key: Key, value: View[Key]) => void} */
  set(key, value) {
    if (JSON.stringify(value) === JSON.stringify(values[key])) return;
    values[key] = value;
    if (!ifAllowed(() => sessionStorage.setItem(`${NAME} view`, JSON.stringify(values)) ?? true) && database)
      showError("This text is too long for the browser to keep, so a reload would lose it. Upload it as a file.");
    announce(key);
  },

  /** @type {(key: keyof View, listener: () => unknown) => void} */
  watch: (key, listener) => changes.addEventListener(key, () => listener()),
};

/** @type {<Result>(request: IDBRequest<Result>) => Promise<Result>} */
const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function openDatabase() {
  const opening = indexedDB.open(NAME, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("work", { keyPath: "id" });
    opening.result.createObjectStore("pieces");
  };
  return settled(opening);
}

const database = await openDatabase().catch(() => null);
/** @type {(name: string, range?: IDBKeyRange) => Promise<never[]>} */
const read = async (name, range) =>
  /** @type {never[]} */ (database ? await settled(database.transaction(name).objectStore(name).getAll(range)) : []);
const otherTabs = new BroadcastChannel(`${NAME} work`);

/**
 * Returns a stored item with the fields that earlier releases did not store, so that other scripts can rely on them.
 * @type {(item: Work, all: Map<string, Work>) => Work}
 */
function upgraded(item, all) {
  if (item.kind === "race") {
    const ended = item.runs.filter((id) => /** @type {RunWork | undefined} */ (all.get(id))?.outcome);
    const { why = [], rows = [], picked = "", done = ended.length, total = item.runs.length } = item;
    return { ...item, why, rows, picked, done, total };
  }
  if (item.kind === "corrections") {
    const dated = Object.entries(item.byHand).map(([index, own]) => [index, { ...own, made: own.made ?? 0 }]);
    return { ...item, byHand: Object.fromEntries(dated) };
  }
  return item;
}

const items = new Map((await read("work")).map((/** @type {Work} */ item) => [item.id, item]));
for (const [id, item] of items) items.set(id, upgraded(item, items));
/** @type {Map<string, Piece[]>} by item, the pieces that the browser would not keep; they last until a reload */
const unkept = new Map();
const oldestFirst = () => [...items.values()].sort((a, b) => a.made - b.made);
const piecesOf = (/** @type {string} */ id) => IDBKeyRange.bound([id, 0], [id, Infinity]);

/** @type {(name: string, id: string, change: (store: IDBObjectStore) => void, piece?: Piece) => void} */
function write(name, id, change, piece) {
  const fail = () => {
    unkept.set(id, [...(unkept.get(id) ?? []), ...(piece ? [piece] : [])]);
    if (!database || !items.has(id)) return;
    showError("The browser has no room to keep this, so a reload would lose it. Save it, or remove older work.");
    view.set("work lost", true);
    work.announce();
  };
  const transaction = database?.transaction(name, "readwrite");
  if (!transaction) return fail();
  transaction.onabort = fail;
  change(transaction.objectStore(name));
  transaction.commit(); // at once, or a reload that comes quickly would abort it
}

/** @type {(id: string, item: Work | undefined) => void} */
function updateInMemory(id, item) {
  item ? items.set(id, item) : items.delete(id);
  work.announce();
}
otherTabs.onmessage = ({ data }) => updateInMemory(data.id, data.item && upgraded(data.item, items));

/** What the visitor made. It stays in this browser until they remove it, whatever becomes of the server. */
export const work = {
  all: oldestFirst,

  /** @type {<Kind extends keyof WorkKinds>(kind: Kind) => WorkKinds[Kind][]} */
  ofKind: (kind) => /** @type {never} */ (oldestFirst().filter((item) => item.kind === kind)),

  find: (/** @type {string} */ id) => items.get(id),

  /** @type {<Kind extends keyof WorkKinds>(kind: Kind, id?: string | null) => WorkKinds[Kind] | undefined} */
  get: (kind, id) => /** @type {never} */ (id && items.get(id)?.kind === kind ? items.get(id) : undefined),

  /** @param {Work} item */
  put(item) {
    write("work", item.id, (store) => store.put(item));
    otherTabs.postMessage({ id: item.id, item });
    updateInMemory(item.id, item);
  },

  /**
   * @param {string} id
   * @returns {string[]} the ids of the removed items: this one, and all its descendants
   */
  remove(id) {
    const children = oldestFirst().filter((item) => item.parent === id);
    write("work", id, (store) => store.delete(id));
    write("pieces", id, (store) => store.delete(piecesOf(id)));
    unkept.delete(id);
    otherTabs.postMessage({ id });
    updateInMemory(id, undefined);
    return [id, ...children.flatMap((child) => work.remove(child.id))];
  },

  /**
   * Stores one piece of an item's contents. Contents are kept in pieces so that each step of a run is one small write.
   * A piece whose `first` is 0 replaces all the earlier ones.
   * @type {(id: string, piece: Piece) => void}
   */
  addPiece(id, piece) {
    if (piece.first === 0) unkept.delete(id);
    const add = (/** @type {IDBObjectStore} */ store) => {
      if (piece.first === 0) store.delete(piecesOf(id));
      store.put(piece, [id, piece.first]);
    };
    write("pieces", id, add, piece);
  },

  /** @type {(id: string) => Promise<Piece[]>} */
  pieces: async (id) =>
    [...(await read("pieces", piecesOf(id))), ...(unkept.get(id) ?? [])].sort((a, b) => a.first - b.first),

  /** @type {(id: string) => boolean} whether the browser has stored this item and all its children */
  isKept: (id) => ![...unkept.keys()].some((each) => each === id || items.get(each)?.parent === id),

  announce: () => announce("work"),

  watch: (/** @type {() => unknown} */ listener) => changes.addEventListener("work", () => listener()),
};

let latest = 0;

/** Returns the time for an item's `made`. No two calls return the same time, so the items have a fixed order. */
export function now() {
  latest = Math.max(latest + 1, Date.now());
  return latest;
}

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * The id by which the server knows this visitor. All the browser's tabs share it, so they work on the same data there.
 */
export const visitor = ifAllowed(() => (localStorage[`${NAME} visitor`] ??= newId())) ?? newId();

if (!database) showError("This browser blocks storage, so your work lasts only until you leave or reload the page.");
if (view.get("work lost")) showError("Some of your latest work is gone, since the browser had no room to keep it.");
view.set("work lost", false);
