// What changed between two folders, problem by problem.
import { choice, fill, h, link, table } from "../../semie/view/static/dom.js";
import { number, percent } from "../../semie/view/static/text.js";
import { once } from "../shell/errors.js";
import { formRow, submitButton } from "../shell/fields.js";
import { ask } from "../shell/server.js";
import { showPair } from "./bench_problems.js";
import { folderName, pickOf, plotName, pointName, signed, verdict } from "./names.js";

/** @typedef {{before: string, after: string}} Sources */

/** @param {[before: string, after: string][]} pairs the folders that share a run; no others are offered */
export function changesForm(pairs) {
  if (!pairs.length) return h("p", "This needs two folders that ran the same problems. Run or open another one first.");
  const [after, before] = pairs[pairs.length - 1];
  let chosen = { before, after };
  const [pickers, result] = [h(".s-bar"), h(".s-stack")];

  /** @param {Partial<Sources>} change */
  function choose(change) {
    chosen = { ...chosen, ...change };
    const partners = pairs.filter(([first]) => first === chosen.before).map(([, second]) => second);
    if (!partners.includes(chosen.after)) chosen.after = partners[0];
    const named = (/** @type {string[]} */ sources) => [...new Set(sources)].map((each) => [each, folderName(each)]);
    fill(result);
    fill(
      pickers,
      choice("Before", named(pairs.map(([first]) => first)), chosen.before, (source) => choose({ before: source })),
      choice("After", named(partners), chosen.after, (source) => choose({ after: source })),
    );
  }

  const compare = once(async () => {
    const asked = chosen;
    const reply = await ask("benchmarks.changes", asked);
    if (asked === chosen) fill(result, report(asked, reply));
  });
  choose({});
  const hint = h("span.s-muted", "Did a change help? Run the same problems into two folders.");
  return [formRow(compare, pickers, submitButton("Compare"), hint), result];
}

/**
 * @param {Sources} sources
 * @param {FolderChanges} reply
 */
function report(sources, { changes, folders, settings, other_problems: otherProblems }) {
  const changed = Object.entries(settings ?? {}).map(([name, [old, now]]) => `${name} ${old} → ${now}`);
  const seeds = [...new Set(Object.values(folders).map(({ plan }) => plan?.settings.seed ?? "not recorded"))];
  const row = (/** @type {FolderChanges["changes"][number]} */ change) => {
    const pick = (/** @type {keyof Sources} */ side) =>
      pickOf({ model: change.model, dataset: change.dataset, source: sources[side] }, change[side], `, ${side}`);
    /** @type {(kind: "fixed" | "broken", filter: string) => HTMLElement | string} */
    const problems = (kind, filter) =>
      change[kind].length
        ? link(`${change[kind].length} ${kind}`, () =>
            showPair({ a: pick("before"), b: pick("after"), others: [] }, filter),
          )
        : "0";
    return [
      pointName(change.after),
      change.n,
      `${percent(change.before.accuracy)} → ${percent(change.after.accuracy)}`,
      problems("fixed", "A wrong, B right"),
      problems("broken", "A right, B wrong"),
      `${signed(change.difference)} (${change.interval.map(signed).join(" to ")})`,
      verdict({ interval: change.interval }),
      `${number(change.before.mean_tokens)} → ${number(change.after.mean_tokens)}`,
    ];
  };
  const head = ["Point", "n", "Accuracy", "Fixed", "Broken", "Change, % points (95% interval)", "Verdict", "Tokens"];
  return [
    settings && h("p", changed.length ? `Settings that differ: ${changed.join(", ")}.` : "The settings are equal."),
    otherProblems && h("p.s-note", "The data set differs between the two, so equal ids may be other problems."),
    [...Map.groupBy(changes, ({ model, dataset }) => plotName({ model, dataset }))].map(([name, own]) => [
      h("strong", `${name} · seed ${seeds.join(" → ")}`),
      table(head, own.map(row), true),
    ]),
  ];
}
