// Small DOM helpers. Text only ever enters the page as a text node, so it stays text.
window.Semie = window.Semie || {};
(() => {
  /** h("button.s-primary", {onclick}, "Text", child) */
  function h(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag || "div");
    if (classes.length) element.className = classes.join(" ");
    if (children[0]?.constructor === Object) {
      for (const [name, value] of Object.entries(children.shift())) {
        if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
        else if (name === "style") Object.entries(value).forEach(([key, v]) => element.style.setProperty(key, v));
        else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
      }
    }
    return fill(element, ...children);
  }

  /** Replaces the children. Focus stays on the control with the same data-key, so a keyboard keeps its place. */
  function fill(element, ...children) {
    const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
    element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
    if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    return element;
  }

  const button = (label, onclick, attributes = {}) =>
    h("button.s-button", { type: "button", onclick, "data-key": label, ...attributes }, label);

  /** A labelled drop-down list. Options are values or [value, text]. */
  function choice(label, options, value, onchange, help) {
    const items = options.map((option) => (Array.isArray(option) ? option : [option, option]));
    const select = h(
      "select",
      { "aria-label": label, "data-key": label, onchange: () => onchange(select.value) },
      items.map(([key, text]) => h("option", { value: key, selected: String(key) === String(value) }, text)),
    );
    return h("label.s-field", { title: help }, h("span", label), select);
  }

  const table = (head, rows) =>
    h(
      ".s-scroll",
      h(
        "table.s-table",
        h(
          "thead",
          h(
            "tr",
            head.map((cell) => h("th", cell)),
          ),
        ),
        h(
          "tbody",
          rows.map((row) =>
            h(
              "tr",
              row.map((cell) => h("td", cell)),
            ),
          ),
        ),
      ),
    );

  /** Our own wording, with Ĥ_sem, N_eff and the like set as subscripts. */
  const symbols = (text) =>
    text.split(/(?<=[ĤHNB])_(sem|eff|max|t)\b/).map((part, i) => (i % 2 ? h("sub", part) : part));

  const oneLine = (text) => text.replace(/\n/g, "↵").replace(/[\x00-\x1f\u202a-\u202e\u2066-\u2069]/g, " ");
  const percent = (share) =>
    share > 0 && share < 0.005 ? "<1%" : share < 1 && share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
  const number = (value) => Math.round(value).toLocaleString("en");
  const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : /ch$/.test(noun) ? "es" : "s"}`;

  function download(name, content, type) {
    const url = URL.createObjectURL(new Blob([content], { type }));
    h("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  }

  Object.assign(Semie, { h, fill, button, choice, table, symbols, oneLine, percent, number, count, download });
})();
