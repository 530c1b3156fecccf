// Which results Compare shows: those that come with the package, a folder, an uploaded table or a race on a set.
import { Refusal } from "../shell/errors.js";
import { Panel } from "../shell/panel.js";
import { ask } from "../shell/server.js";
import { view, work } from "../shell/store.js";

/** The source that stands for all the folders that come with the package. */
export const RECORDED = "";

const isKeptInBrowser = (/** @type {string} */ source) => /^(benchmark|uploaded):/.test(source);
const chosenSource = () => view.get("bench source") ?? RECORDED;

/** @param {{source: string}} asked */
async function load({ source }) {
  if (isKeptInBrowser(source) && !work.find(source))
    throw new Refusal("This link is to results that this browser does not hold.");
  const catalogue = await ask("benchmarks.catalogue"); // each time, because a command may have added a folder
  const sources = source === RECORDED ? catalogue.recorded : work.get("problems", source) ? [] : [source];
  return { source, sources, catalogue, shown: await ask("benchmarks.view", { sources }) };
}

/** Returns the benchmark job that produces the chosen results, if there is one. */
export const jobOnShow = () => work.get("benchmark", chosenSource());

/** @type {Panel<{source: string}, Awaited<ReturnType<typeof load>>>} */
export const results = new Panel({
  tab: "compare",
  wants: () => ({ source: chosenSource() }),
  job: jobOnShow,
  load,
  draw() {
    const source = results.reply?.source;
    // If the results cannot be read, the package's are shown instead. Results in Your work stay chosen, since the
    // server may come back.
    if (source === undefined) return work.find(chosenSource()) || view.set("bench source", RECORDED);
    // A folder that was opened by its path stays on the list.
    if (source !== RECORDED && !ownSources().includes(source))
      view.set("bench folders", [...(view.get("bench folders") ?? []), source]);
  },
});

work.watch(() => {
  const source = chosenSource();
  if (source === results.reply?.source && isKeptInBrowser(source) && !work.find(source))
    view.set("bench source", RECORDED);
});

/**
 * Shows these results if the server can read them, and then calls `then`. Otherwise those on show stay.
 * @type {(source: string, then?: () => unknown) => Promise<void>}
 */
export const chooseSource = (source, then) =>
  results.edit(
    () => ({ source }),
    () => {
      view.set("bench source", source);
      then?.();
    },
  );

/** @returns {string[]} every source apart from the package's own */
export function ownSources() {
  const inBrowser = work.all().filter(({ kind, id }) => {
    return kind === "results" || kind === "problems" || work.get("benchmark", id)?.source === id;
  });
  const folders = [...(results.reply?.catalogue.own ?? []), ...(view.get("bench folders") ?? [])];
  return [...new Set([...folders, ...inBrowser.map(({ id }) => id)])];
}

/** Returns a key that tells apart the plots of the results on show. */
export const keyOf = (/** @type {FolderPanel} */ panel) => JSON.stringify([panel.source, panel.model, panel.dataset]);

const rowsIn = (/** @type {FolderPanel} */ panel) => panel.points.reduce((sum, point) => sum + point.n, 0);

/** Returns the plots of the results on show, one for each folder, model and data set, with the largest first. */
export const plots = () =>
  (results.reply?.shown.panels ?? []).filter((panel) => panel.points.length).sort((a, b) => rowsIn(b) - rowsIn(a));

export const plotOnShow = () => plots().find((panel) => keyOf(panel) === view.get("bench plot")) ?? plots().at(0);
