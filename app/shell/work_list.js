// The "Your work" dialog, which lists everything that the visitor made, and lets them open or remove it.
import { button, fill, h, link } from "../../semie/view/static/dom.js";
import { brief, count, madeBy } from "../../semie/view/static/text.js";
import { once } from "./errors.js";
import { progressOf, stateOf, stopJob } from "./jobs.js";
import { openBenchmarks, openCase, openQuestions, openRace, openRun, showTab } from "./navigation.js";
import { ask } from "./server.js";
import { view, work } from "./store.js";

/** @type {(item: Work) => {kind: string, title: string, about: string, open: () => void}} */
function describe(item) {
  switch (item.kind) {
    case "run": {
      const { header, outcome, root } = item;
      return {
        kind: root ? "Branch" : item.source === "opened" ? "File" : "Run",
        title: root && header.origin ? `From ${header.origin.description}: ${header.prompt}` : header.prompt,
        about: `${madeBy(header)} · ${outcome ? `${outcome.cut ? "cut short: " : ""}“${brief(outcome.text.trim(), 70)}”` : "not finished"}`,
        open: () => openRun({ run: item.id }),
      };
    }
    case "race": {
      const { seed, budget } = work.get("run", item.runs[0])?.header.settings ?? {};
      const about = [new Date(item.made).toLocaleString(), `seed ${seed}`, `budget ${budget}`, item.labels.join(", ")];
      return { kind: "Race", title: item.title, about: about.join(" · "), open: () => openRace(item.id) };
    }
    case "benchmark":
      return { kind: "Problems", title: item.title, about: item.about, open: () => openBenchmarks(item.source) };
    case "problems":
    case "results":
      return { kind: "Results", title: item.title, about: "", open: () => openBenchmarks(item.id) };
    case "endings":
    case "survey": {
      const index = item.kind === "survey" ? 0 : item.index;
      const open = () => (index == null ? openRun({ run: item.parent }) : openCase({ subject: item.parent, index }));
      return { kind: item.kind === "survey" ? "Survey" : "Endings", title: item.title, about: "", open };
    }
    case "samples": {
      const { id, title, single } = item;
      const open = () => (single ? openCase({ subject: id, index: 0 }) : openQuestions(id));
      return { kind: single ? "Samples" : "Questions", title, about: "", open };
    }
    case "corrections": {
      const places = Object.keys(item.byHand).map(Number);
      const graded = Object.keys({ ...item.grades, ...item.rulings }).length;
      const byHand = [places.length && `${count(places.length, item.unit)} grouped`, graded && `${graded} graded`];
      const about = places.length || graded ? `${byHand.filter(Boolean).join(" and ")} by hand` : "what-if settings";
      const open = () => {
        if (places.length || !graded)
          return openCase({ subject: item.parent, index: places[0] ?? 0, changes: item.changes });
        openQuestions(item.parent);
      };
      return { kind: "Corrections", title: item.title, about, open };
    }
    case "judge": {
      const labels = item.answers.filter(({ same }) => same !== null).length;
      const about = `${count(labels, "answer")} · ${count(Object.keys(item.corrected).length, "corrected case")}`;
      const open = () => {
        view.set("open teach", true);
        showTab("clusters");
      };
      return {
        kind: "Judge",
        title: `${item.title ? `${item.title}, taught` : "Taught"} on ${item.start.kind}`,
        about,
        open,
      };
    }
  }
}

/** Returns the dialog, and the button that opens it. */
export function workList() {
  const list = h(".s-stack");
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog.s-panel.s-work", { "aria-label": "Your work" }));
  const opener = button("Your work", () => {
    dialog.showModal();
    draw();
  });
  opener.hidden = true; // it appears once there is some work
  /** @type {string | null} */
  let toConfirm = null;

  /** @param {string | null} id */
  function askToConfirm(id) {
    toConfirm = id;
    draw();
  }

  const remove = once(async (/** @type {string[]} */ ids) => {
    toConfirm = null;
    // A failure is harmless, since the server drops unused items by itself.
    await ask("shell.forget", { keys: ids.flatMap((id) => work.remove(id)) }).catch(() => {});
  });

  /** @type {(name: string, label: string, ids: string[], warning: string) => HTMLElement} */
  const removeButton = (name, label, ids, warning) =>
    toConfirm === name
      ? button(warning, (event) => event.detail < 2 && remove(ids), { class: "s-button s-warning", "data-key": name })
      : button(label, () => askToConfirm(name), { "data-key": name });

  /** @type {(item: Work, childrenOf: Map<string | undefined, Work[]>) => HTMLElement} */
  function entry(item, childrenOf) {
    const { kind, title, about, open } = describe(item);
    const children = childrenOf.get(item.id) ?? [];
    const isJob = "done" in item && !("single" in item && item.single);
    const progress = isJob ? progressOf(item) : !work.isKept(item.id) && "not kept";
    const go = () => {
      dialog.close();
      open();
    };
    return h(
      "li",
      h(
        ".s-work-item",
        h("span.s-tag", kind),
        h(
          "div",
          link(brief(title, 140), go, { "data-key": `open ${item.id}` }),
          h(".s-muted", [about, progress].filter(Boolean).join(" · ")),
          stateOf(item.id) === "running" && link("Stop", () => stopJob(item.id), { "data-key": `stop ${item.id}` }),
        ),
        removeButton(
          item.id,
          "Remove",
          [item.id],
          children.length ? "Remove it and all that is listed under it?" : "Remove for good?",
        ),
      ),
      children.length > 0 &&
        h(
          "ul",
          children.map((child) => entry(child, childrenOf)),
        ),
    );
  }

  function draw() {
    const childrenOf = Map.groupBy(work.all(), ({ parent }) => (parent && work.find(parent) ? parent : undefined));
    const tops = childrenOf.get(undefined)?.reverse() ?? [];
    fill(opener, tops.length ? `Your work (${tops.length})` : "Your work");
    opener.hidden &&= !tops.length;
    if (!dialog.open) return;
    const entries = tops.map((item) => entry(item, childrenOf));
    const ids = tops.map((item) => item.id);
    fill(
      list,
      tops.length ? h("ul", entries) : h("p", "Nothing yet. Runs, branches, corrections and samples will gather here."),
      tops.length > 1 && h("div", removeButton("all", "Remove all", ids, "Remove all for good?")),
    );
  }

  const close = button("Close", () => dialog.close());
  const title = h(".s-bar", h("h3", "Your work"), h("span.s-muted.s-grow", "Kept in this browser."), close);
  fill(dialog, h(".s-stack", title, list));
  dialog.onclose = () => askToConfirm(null);
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  work.watch(draw);
  draw();
  return { opener, dialog };
}
