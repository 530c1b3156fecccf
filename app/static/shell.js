// What all tabs share: the line to the server, the status and error bars, and moving between tabs.
(() => {
  const { h, fill, button } = Semie;

  const MAX_UPLOAD_MB = 64;
  function waitFor() {
    const waiting = {};
    waiting.promise = new Promise((resolve) => (waiting.resolve = resolve));
    return waiting;
  }
  const [connected, plotlyLoaded] = [waitFor(), waitFor()];
  const status = h(".s-status", { role: "status" });
  const errorBar = h(".s-error", { role: "alert", hidden: true });

  /** Kept for this browser tab alone, and across a reload. */
  const memory = {
    get: (key) => JSON.parse(sessionStorage.getItem(`semie ${key}`)),
    set: (key, value) => sessionStorage.setItem(`semie ${key}`, JSON.stringify(value)),
  };
  if (!memory.get("visitor")) memory.set("visitor", crypto.getRandomValues(new Uint32Array(4)).join("-"));

  class Refusal extends Error {}

  async function send(action, args = {}) {
    const call = await connected.promise;
    const reply = await call({ visitor: memory.get("visitor"), action, args }).catch(() => null);
    if (!reply || !("result" in reply || "error" in reply))
      throw new Refusal("The server does not answer. Is it still running?");
    if ("error" in reply) throw new Refusal(reply.error);
    return reply.result;
  }

  /** Like `send`. If the answer is slow, the status bar says what the server is doing. */
  async function ask(action, args) {
    let answered = false;
    const watch = async () => {
      if (answered) return;
      const state = await send("shell.status").catch(() => null);
      if (answered || !state) return;
      showStatus(state, true);
      setTimeout(watch, 700);
    };
    setTimeout(watch, 700);
    try {
      return await send(action, args);
    } finally {
      answered = true;
      if (status.dataset.busy)
        send("shell.status").then(
          (state) => showStatus(state, false),
          () => {},
        );
    }
  }

  function showStatus({ model, activity, progress, waiting }, asking) {
    const queue = asking && waiting > 0 && `Taking turns at the model: ${waiting} waiting`;
    status.dataset.busy = asking || activity ? "yes" : "";
    fill(
      status,
      activity || queue || (model ? `${model.split("/").pop()} is ready` : "No model loaded"),
      progress != null && h("progress", { value: progress }),
    );
  }

  function showError(message) {
    errorBar.hidden = !message;
    fill(
      errorBar,
      h("span", message),
      button("Dismiss", () => showError("")),
    );
  }

  /** Wraps a user's action: it clears the last error, and shows its own. */
  const attempt =
    (work) =>
    async (...args) => {
      showError("");
      try {
        return await work(...args);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        showError(error.message);
      }
    };

  /** Keeps a loop of server turns going until it is done or stopped. A stopped loop still finishes its turn. */
  class Pump {
    constructor(onChange) {
      Object.assign(this, { onChange, running: null });
    }

    async run(turn) {
      const mine = (this.running = {});
      this.onChange();
      try {
        while (this.running === mine && (await turn()));
      } finally {
        if (this.running === mine) this.running = null;
        this.onChange();
      }
    }

    stop() {
      this.running = null;
      this.onChange();
    }
  }

  function asUpload(name, blob) {
    if (blob.size > MAX_UPLOAD_MB * 2 ** 20)
      throw new Refusal(`${name} is larger than the limit of ${MAX_UPLOAD_MB} MB.`);
    return new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve({ name, base64: reader.result.slice(reader.result.lastIndexOf(",") + 1) });
      reader.onerror = () => reject(new Refusal(`The browser could not read ${name}.`));
      reader.readAsDataURL(blob);
    });
  }

  function fileButton(label, onUpload) {
    const onchange = attempt(async () => {
      const [file] = input.files;
      input.value = "";
      if (file) await onUpload(await asUpload(file.name, file));
    });
    const input = h("input", { type: "file", hidden: true, "aria-label": label, onchange });
    return h(
      "span",
      button(label, () => input.click()),
      input,
    );
  }

  function showTab(...ids) {
    for (const id of ids) document.querySelector(`button[role=tab][data-tab-id="${id}"]`)?.click();
    window.scrollTo(0, 0);
  }

  /** Runs `work` each time the element comes into view with its tab. */
  function whenShown(element, work) {
    let shown = false;
    new ResizeObserver(() => {
      if (element.clientWidth && !shown) requestAnimationFrame(work);
      shown = element.clientWidth > 0;
    }).observe(element);
  }

  function connect(header, call) {
    fill(
      header,
      h("h1", "SEMIE Explorer"),
      h("span.s-muted.s-tagline", "decoding that branches only where meanings diverge"),
      h(".s-spacer"),
      status,
    );
    document.body.append(h(".semie", errorBar));
    connected.resolve(call);
    addEventListener("pagehide", () => {
      // An ordinary request would be cancelled with the page.
      const { root, api_prefix: prefix, components } = window.gradio_config;
      const body = JSON.stringify({
        data: { visitor: memory.get("visitor"), action: "shell.leave" },
        fn_name: "call",
        session_hash: "leaving",
        component_id: components.find((component) => component.props.server_fns?.includes("call")).id,
      });
      navigator.sendBeacon(`${root}${prefix}/component_server/`, new Blob([body], { type: "application/json" }));
    });
  }

  function warmUp() {
    ask("shell.warm_up")
      .then(() => send("shell.status"))
      .then(
        (state) => showStatus(state, false),
        (error) =>
          setTimeout(
            () => fill(status, h("span", { title: error.message }, "No model loaded; recorded runs still work")),
            300,
          ),
      );
  }

  const loadPlotly = (src) => document.head.append(h("script", { src, onload: plotlyLoaded.resolve }));
  // Gradio may mount a tab's view only some frames after the tab is first shown.
  const mounts = {};
  const mounted = (tab) => (mounts[tab] ??= waitFor()).promise;
  async function mount(tab, element, submit) {
    await plotlyLoaded.promise;
    await Semie[tab].mount(element, submit);
    (mounts[tab] ??= waitFor()).resolve();
  }

  Object.assign(Semie, {
    Refusal,
    Pump,
    memory,
    ask,
    attempt,
    asUpload,
    fileButton,
    showTab,
    whenShown,
    connect,
    warmUp,
    loadPlotly,
    mount,
    mounted,
  });
})();
