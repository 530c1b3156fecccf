// Stands in for the parts of a browser that the scripts touch as they load. Import it before any of them.

/** An element that knows only its text. */
class TextElement {
  children = [];

  get textContent() {
    return this.children.map((child) => child.textContent ?? child).join("");
  }

  replaceChildren(...children) {
    this.children = children;
  }

  addEventListener() {}
  contains() {}
  getContext() {}
  setAttribute() {}
}

globalThis.addEventListener = () => {};
globalThis.document = { createElement: () => new TextElement(), getElementById: () => null };
// Node's own channel would keep the process running, and its own storage warns that it has no file.
globalThis.BroadcastChannel = class {};
globalThis.localStorage = {};
