// The page's one store. Tabs share nothing else: each draws from it, and watches the parts that others may change.
import { site } from "../site/replies.js";
import { showError } from "./errors.js";

// Sites in several folders of one host would otherwise share what the browser keeps.
const NAME = site ? `semie ${new URL(".", location.href).pathname}` : "semie";
const changes = new EventTarget();

/** @type {Partial<View>} */
const values = JSON.parse(sessionStorage.getItem(`${NAME} view`) ?? "{}");

/** @type {ViewStore} */
export const view = {
  get: (key) => values[key],

  set(key, value) {
    if (JSON.stringify(value) === JSON.stringify(values[key])) return;
    values[key] = value;
    try {
      sessionStorage.setItem(`${NAME} view`, JSON.stringify(values));
    } catch {
      showError("This text is too long for the browser to keep, so a reload would lose it. Upload it as a file.");
    }
    changes.dispatchEvent(new Event(key));
  },

  watch: (key, listener) => changes.addEventListener(key, () => listener()),
};

/** @type {<Result>(request: IDBRequest<Result>) => Promise<Result>} */
const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open(NAME, 1);
opening.onupgradeneeded = () => {
  opening.result.createObjectStore("work", { keyPath: "id" });
  opening.result.createObjectStore("pieces");
};
const database = await settled(opening);
const otherTabs = new BroadcastChannel(`${NAME} work`);
/** @type {Map<string, Work>} */
const items = new Map(
  (await settled(database.transaction("work").objectStore("work").getAll())).map((item) => [item.id, item]),
);
const piecesOf = (/** @type {string} */ id) => IDBKeyRange.bound([id, 0], [id, Infinity]);

/** @type {(name: string, change: (store: IDBObjectStore) => void) => void} */
function write(name, change) {
  const transaction = database.transaction(name, "readwrite");
  transaction.onabort = () => showError("The browser has no room to keep this. Remove something under Your work.");
  change(transaction.objectStore(name));
  transaction.commit(); // at once, or a reload that comes quickly would abort it
}

/** @type {(id: string, item: Work | undefined) => void} */
function note(id, item) {
  item ? items.set(id, item) : items.delete(id);
  changes.dispatchEvent(new Event("work"));
}
otherTabs.onmessage = ({ data }) => note(data.id, data.item);

/** @type {WorkStore} */
export const work = {
  all: () => [...items.values()].sort((a, b) => a.made - b.made),

  ofKind: (kind) => /** @type {never} */ (work.all().filter((item) => item.kind === kind)),

  find: (id) => items.get(id),

  get: (kind, id) => /** @type {never} */ (id && items.get(id)?.kind === kind ? items.get(id) : undefined),

  put(item) {
    write("work", (store) => store.put(item));
    otherTabs.postMessage({ id: item.id, item });
    note(item.id, item);
  },

  remove(id) {
    const children = work.all().filter((item) => item.parent === id);
    write("work", (store) => store.delete(id));
    write("pieces", (store) => store.delete(piecesOf(id)));
    otherTabs.postMessage({ id });
    note(id, undefined);
    return [id, ...children.flatMap((child) => work.remove(child.id))];
  },

  addPiece: (id, piece) =>
    write("pieces", (store) => {
      if (piece.first === 0) store.delete(piecesOf(id));
      store.put(piece, [id, piece.first]);
    }),

  pieces: (id) => settled(database.transaction("pieces").objectStore("pieces").getAll(piecesOf(id))),

  watch: (listener) => changes.addEventListener("work", () => listener()),
};

let latest = 0;

/** For `made`: no two are equal, so the list keeps its order. */
export function now() {
  latest = Math.max(latest + 1, Date.now());
  return latest;
}

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
if (!view.get("visitor")) view.set("visitor", newId());
