// A site's stand-in for the server: it looks up the replies that precompute.py made.
import { Refusal } from "../shell/errors.js";

const described = document.getElementById("semie-site")?.textContent;

/**
 * The description of the static site, or null if a server is behind the page.
 * @type {{tabs: string[], form: FormSpec, indexes: Record<string, string>} | null}
 */
export const site = described ? JSON.parse(described) : null;

export const NEEDS_APP =
  "This site holds recordings only, and this needs the installed app. “Run it yourself”, at the top, says how.";

/**
 * Wraps `make` so that its result for each name is cached. A failure is not cached, so the next call tries again.
 * @type {<Result>(make: (name: string) => Promise<Result>) => (name: string) => Promise<Result>}
 */
function cached(make) {
  const made = new Map();
  return (name) => {
    const forget = (/** @type {unknown} */ error) => {
      made.delete(name);
      throw error;
    };
    if (!made.has(name)) made.set(name, make(name).catch(forget));
    return made.get(name);
  };
}

const read = cached(async (name) => {
  try {
    const { body } = await fetch(name);
    return await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).json();
  } catch {
    throw new Refusal("A part of this site did not load. Check your connection, or reload the page.");
  }
});

/**
 * Returns a key that is equal for equal arguments, whatever their order. Null and undefined arguments are left out.
 * @param {object} args
 */
const keyOf = (args) =>
  JSON.stringify(args, (_, value) => {
    if (value?.constructor !== Object) return value;
    const given = Object.keys(value).filter((name) => value[name] != null);
    return Object.fromEntries(given.sort().map((name) => [name, value[name]]));
  });

const indexOf = cached(async (action) => {
  /** @type {Record<string, [args: object, place: number][]>} */
  const packs = site?.indexes[action] ? await read(site.indexes[action]) : {};
  return new Map(
    Object.entries(packs).flatMap(([pack, requests]) =>
      requests.map(([args, place]) => [keyOf(args), { pack, place }]),
    ),
  );
});

/**
 * Returns whether this request can be answered: always with a server, and on a site only if it holds the reply.
 * @type {(action: keyof Replies, args?: object) => Promise<boolean>}
 */
export const canAsk = async (action, args = {}) => !site || (await indexOf(action)).has(keyOf(args));

/**
 * Returns the site's precomputed reply to a request, or throws a `Refusal` if it holds none.
 * @type {<Action extends keyof Replies>(action: Action, args?: object) => Promise<Replies[Action]>}
 */
export async function lookUp(action, args = {}) {
  const found = (await indexOf(action)).get(keyOf(args));
  if (!found) throw new Refusal(NEEDS_APP);
  return structuredClone((await read(found.pack))[found.place]); // a copy, since the caller may change it
}
