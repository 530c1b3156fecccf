// What lessons are made of: controls, bars and formulas.
// @ts-nocheck
import { button, h } from "../../semie/view/static/dom.js";
import { percent, symbols } from "../../semie/view/static/text.js";

// A control is made from `set(change)`, and gives its element and a `show(state)` that keeps it in step.

const slider =
  (name, label, { min, max, step = 1, format = String }) =>
  (set) => {
    const input = h("input", { type: "range", min, max, step, oninput: () => set({ [name]: input.valueAsNumber }) });
    const value = h("b", { "aria-hidden": "true" });
    const show = (state) => {
      input.value = state[name];
      input.setAttribute("aria-valuetext", (value.textContent = format(state[name])));
    };
    return { element: h("label.s-slider", h("span", symbols(label), ": ", value), input), show };
  };

/** One button for each [value, text]. */
const switches = (name, label, options) => (set) => {
  const buttons = options.map(([value, text]) => button(text, () => set({ [name]: value })));
  const show = (state) =>
    buttons.forEach((each, place) => each.setAttribute("aria-pressed", options[place][0] === state[name]));
  const caption = label && h("span", symbols(label));
  return { element: h(".s-switches", { role: "group", "aria-label": label }, caption, h(".s-bar", buttons)), show };
};

/** A row that is filled to `share` of its width. */
const meter = (share, colour, label, value) =>
  h(
    ".s-mass",
    { style: { "--colour": colour, "--mass": `${100 * share}%` } },
    h("span.s-meter-label", label),
    h("b", value),
  );

/** One bar of [name, share, colour] parts. A part too narrow for its name leaves that to the key. */
const stackedBar = (parts) =>
  h(
    ".s-stacked",
    { role: "img", "aria-label": parts.map((p) => `${p[0]} ${percent(p[1])}`).join(", ") },
    parts
      .filter(([, share]) => share > 0.002)
      .map(([name, share, colour]) =>
        h(
          "span",
          { title: `${name} ${percent(share)}`, style: { "--colour": colour, flex: `${share} 0 0` } },
          share > 0.15 && [share > 0.45 && `${name} `, percent(share)],
        ),
      ),
  );

const colourKey = (entries) =>
  h(
    ".s-bar.s-colour-key",
    entries.map(([name, colour]) => h("span.s-decoder", { style: { "--colour": colour } }, name)),
  );

function mathElement(tag, ...children) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  element.append(...children);
  return element;
}

function mathToken(token) {
  const [base, subscript] = token.split("_");
  if (subscript) return mathElement("msub", mathToken(base), mathToken(subscript));
  const element = mathElement(/^\d/.test(base) ? "mn" : /^\p{L}/u.test(base) ? "mi" : "mo", base);
  if (element.localName === "mo") element.setAttribute("stretchy", "false");
  if (base === "Ĥ") element.style.fontStyle = "italic"; // browsers slant only unaccented letters
  if (base === "ln") element.style.paddingInline = "0.2em";
  return element;
}

/** MathML from tokens with spaces between them. `_` starts a subscript. */
const formula = (notation) => mathElement("math", ...notation.split(" ").map(mathToken));

const nats = (value) => value.toFixed(2);
const LEGEND = { showlegend: true, legend: { orientation: "h", y: 1.02, yanchor: "bottom" } };

export { formula, slider, switches, meter, stackedBar, colourKey, nats, LEGEND };
