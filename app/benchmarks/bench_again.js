// Benchmarks: decoding a problem again, where the results kept no traces.
import { button, field, fill, h } from "../../semie/view/static/dom.js";
import { number } from "../../semie/view/static/text.js";
import { once } from "../shell/errors.js";
import { draft, formRow, submitButton } from "../shell/fields.js";
import { openRace } from "../shell/navigation.js";
import { Pump } from "../shell/pump.js";
import { adoptRace } from "../shell/runs.js";
import { ask } from "../shell/server.js";

export const element = h(".s-stack.s-note", { role: "status" });
const data = draft("bench data copy", "input", { size: 34, placeholder: "empty: fetch it from the hub" });
const pump = new Pump("race.advance", () => {});

/** @type {(picks: PointPick[], problem: string, offered: DecodingOffer) => void} */
export function offer(picks, problem, offered) {
  const { model, needsData, refusal } = offered;
  if (refusal) {
    fill(element, h("p", `These results keep no traces, and problem ${problem} cannot be decoded again. ${refusal}`));
    return;
  }
  const submit = submitButton("Decode again");
  fill(
    element,
    h(
      "p",
      `These results keep no traces. Problem ${problem} can be decoded again with the same settings and seed. `,
      "That loads ",
      h("b", model),
      ", and downloads it first if need be.",
    ),
    formRow(
      () => decode(picks, problem, offered),
      needsData && field(`Your copy of ${picks[0].dataset}`, data),
      submit,
      button("Cancel", cancel),
    ),
  );
  submit.focus();
}

const decode = once(async (/** @type {Parameters<typeof offer>} */ ...[picks, problem, offered]) => {
  const asked = { picks, problem, data: offered.needsData ? data.value : "" };
  const [progress, stop] = [h("span", "Loading the model…"), button("Stop", cancel)];
  fill(element, h(".s-bar", h("progress"), progress, stop));
  stop.focus();
  try {
    const { runs, tokens } = await ask("bench_problems.decode_again", asked);
    const ids = runs.map((run) => run.id);
    if (progress.isConnected)
      await finish(ids, (spent) => fill(progress, `Decoding: ${spent} of ${number(tokens)} tokens`));
    if (!progress.isConnected) return;
    const race = adoptRace(await ask("bench_problems.decoded", { ...asked, runs: ids }), "benchmark");
    cancel();
    openRace(race.id);
  } catch (error) {
    if (progress.isConnected) offer(picks, problem, offered);
    throw error;
  }
});

/** @type {(runs: string[], report: (spent: string) => unknown) => Promise<void>} */
function finish(runs, report) {
  const [have, spent] = [runs.map(() => 0), runs.map(() => 0)];
  return pump.run(async () => {
    const news = await ask("race.advance", { runs, have });
    for (const [place, { steps }] of news.entries()) {
      have[place] += steps.length;
      spent[place] = steps.at(-1)?.spent.generated_tokens ?? spent[place];
    }
    report(number(spent.reduce((sum, tokens) => sum + tokens)));
    return news.some((each) => !each.answer);
  });
}

export function cancel() {
  pump.stop();
  if (element.contains(document.activeElement)) element.parentElement?.focus({ preventScroll: true });
  fill(element);
}
