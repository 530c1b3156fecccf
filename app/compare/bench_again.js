// Decoding a benchmark's problem again, where the results kept no traces.
import { button, field, fill, h } from "../../semie/view/static/dom.js";
import { once } from "../shell/errors.js";
import { draft, formRow, submitButton } from "../shell/fields.js";
import { runJob } from "../shell/jobs.js";
import { openRace } from "../shell/navigation.js";
import { adoptRace } from "../shell/runs.js";
import { ask } from "../shell/server.js";

/** @import { PointPick } from "./names.js" */

export const element = h(".s-stack.s-note", { role: "status" });
const copy = draft("bench data copy", "input", { size: 34 });

/**
 * Shows a form that offers to decode this problem again as a race, or the reason why that cannot be done.
 * @type {(picks: PointPick[], problem: string, offered: DecodingOffer) => void}
 */
export function offer(picks, problem, { model, needs_data: needsData, refusal }) {
  const decode = once(async () => {
    const origin = { source: picks[0].source, problem, data: needsData ? copy.value : "" };
    const reply = await ask("bench_problems.decode_again", { picks, problem, data: origin.data });
    const { id } = adoptRace(reply, "benchmark", origin);
    cancel();
    openRace(id);
    runJob(id);
  });
  copy.required = picks[0].dataset.startsWith("custom"); // a custom data set cannot be fetched from a hub
  copy.placeholder = copy.required ? "the path of your file" : "Leave empty to download it";
  const submit = submitButton("Decode again");
  const can = [" can be decoded again with the same settings and seed. That loads ", h("b", model), "."];
  fill(
    element,
    h("p", `No traces were kept. Problem ${problem}`, refusal ? ` cannot be decoded again. ${refusal}` : can),
    !refusal &&
      formRow(decode, needsData && field(`Your copy of ${picks[0].dataset}`, copy), submit, button("Cancel", cancel)),
  );
  submit.focus();
}

/** Removes the offer, and moves the focus to the list of problems if the offer had it. */
export function cancel() {
  if (element.contains(document.activeElement)) element.parentElement?.focus({ preventScroll: true });
  fill(element);
}
