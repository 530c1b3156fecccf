// The viewer's keyboard.

/**
 * Runs a key's action while `element` is in view, unless the focused control uses that key itself. An action that
 * returns false leaves the key to the browser. Letters are named in lower case.
 * @type {(element: HTMLElement, actions: Record<string, () => unknown>) => void}
 */
export function listenForKeys(element, actions) {
  document.addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const wanted =
      target.closest("input, textarea, select, dialog, [role=tab], [role=listbox]") ||
      (event.key === " " && target.closest("button, summary, a"));
    if (wanted || !element.clientWidth || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (action && action() !== false) event.preventDefault();
  });
  releaseFocusAfterPointer(element);
}

/**
 * Takes the focus off a control after the pointer has used it, so that the arrow keys and the space bar go to the tree
 * again.
 * @param {HTMLElement} element
 */
function releaseFocusAfterPointer(element) {
  let byPointer = false;
  for (const type of ["pointerdown", "keydown"]) {
    const note = () => {
      byPointer = type === "pointerdown";
    };
    document.addEventListener(type, note, true);
  }
  const release = (/** @type {string} */ selector) => () =>
    requestAnimationFrame(() => {
      const focused = /** @type {HTMLElement | null} */ (document.activeElement);
      if (byPointer && element.clientWidth && focused?.matches(selector) && !focused.closest("dialog")) focused.blur();
    });
  document.addEventListener("click", release("button"), true);
  document.addEventListener("change", release("select, input[type=range]"), true);
}
