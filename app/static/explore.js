// The Explore tab: Step, Play, Stop and Reset around the one viewer.
(() => {
  const { h, fill, button, ask, attempt, memory } = Semie;

  // Each forks, and ends soon on a CPU.
  const EXAMPLES = {
    "a word problem": "Leo has 4 bags of 5 marbles and loses 3. How many does he have now?",
    "an ambiguous word": "What is a crane? Answer in one sentence.",
    "a made-up fact": "Who founded the town of Vellmarsh? Answer in one sentence.",
  };
  const SOURCES = { recorded: "Recorded run", live: "Live run", opened: "Opened file", benchmark: "Benchmark run" };

  let viewer, requestFill, parts;
  let shown = null; // what the server said of the run on show
  let shownForm = null; // the form that belongs to it; any other starts a new run
  let nextForm = (form) => form;
  let starting = null;
  let recordings = [];

  const press = (name) => document.getElementById(`explore-${name}`).click();
  const fingerprint = (form) =>
    JSON.stringify(
      Object.keys(form)
        .sort()
        .map((name) => form[name] || null),
    );

  async function mount(element, submit) {
    requestFill = submit;
    parts = { pickers: h(".s-bar"), about: h(".s-about"), family: h(".s-family"), body: h("div") };
    fill(element, h(".s-stack", parts.pickers, parts.about, parts.family, parts.body));
    viewer = Semie.explore.viewer = new Semie.Viewer(parts.body, {
      more,
      togglePlay: () => press(viewer.playing || starting ? "stop" : "play"),
      stepForward: () => viewer.canGrow && press("step"),
      onChange: () => document.body.classList.toggle("s-playing", Boolean(viewer?.playing || starting)),
      emptyText: () =>
        starting || viewer.playing
          ? "Working on the first step…"
          : "Press Step for one step, or Play for the whole run.",
      stepActions: (index) => button("Why these clusters?", () => Semie.clusters.open(shown.id, index)),
      nodeActions: (node) =>
        !node.finished &&
        button(
          "Continue from here",
          attempt(() => continueFrom(node)),
          { title: `Decodes a new branch with ${shown.header.model}` },
        ),
      saveActions: (disabled) => [
        button(
          "Run as JSON",
          attempt(() => save("explore.save", "semie-trace.json", "application/json")),
          { disabled },
        ),
        button(
          "Run as a web page",
          attempt(() => save("explore.export", "semie-run.html", "text/html")),
          { disabled },
        ),
      ],
    });
    await attempt(async () => {
      recordings = await ask("explore.recordings");
      await openFirst();
    })();
    addEventListener("hashchange", () => linked().has("run") && attempt(inFront(openLink))());
    Semie.warmUp();
  }

  /** A link wins, then the run from before a reload, then the first recording. */
  async function openFirst() {
    drawHead();
    if (linked().has("run")) return openLink();
    const before = memory.get("explore");
    const whole =
      (before && (await ask("explore.open_run", { run: before }).catch(() => null))) ||
      (await ask("explore.open_recording", { name: recordings[0][0] }));
    // Whoever has started a run or a prompt by now keeps it.
    if (shown || starting) return;
    show(whole, firstStep(whole), Boolean(document.querySelector("#prompt textarea, #prompt input").value));
  }

  const linked = () => new URLSearchParams(location.hash.slice(1));
  const firstStep = (whole) => (whole.step || whole.steps.length) - 1;

  function openLink() {
    const link = linked();
    history.replaceState(null, "", location.pathname + location.search);
    return openRecording(link.get("run"), Number.parseInt(link.get("step")));
  }

  async function openRecording(name, step) {
    const whole = await ask("explore.open_recording", { name });
    show(whole, step ? step - 1 : firstStep(whole));
  }

  /** For what the user asks of Explore from elsewhere. A reply that merely arrives late must not change their tab. */
  const inFront =
    (work) =>
    (...args) => {
      if (!parts.body.clientWidth) Semie.showTab("explore");
      return work(...args);
    };

  /** Shows a run from anywhere, and fills the form with what made it. */
  function show(whole, step, keepForm) {
    shown = whole;
    memory.set("explore", whole.id);
    starting = null;
    if (!keepForm) {
      setForm((form) => {
        const filled = {
          ...form,
          ...whole.header.settings,
          prompt: whole.header.prompt,
          judge_model: whole.header.settings.judge_model ?? "",
        };
        // A baseline pins settings, such as m=1, that nobody chose and that should not outlive it.
        if (filled.decoder !== "semie")
          ["judge", "rollouts", "lookahead", "weights", "estimator", "max_width"].forEach(
            (name) => (filled[name] = form[name]),
          );
        if (filled.judge.includes(":")) filled.judge = form.judge;
        shownForm = fingerprint(filled);
        return filled;
      });
    }
    drawHead();
    viewer.show(new Semie.Run(whole), step);
  }

  function setForm(change) {
    nextForm = change;
    requestFill();
  }

  async function more() {
    const [run, about] = [viewer.run, shown];
    run.pending ??= ask("explore.step", { run: about.id, have: run.steps.length }).finally(() => (run.pending = null));
    const news = await run.pending;
    run.add(news);
    if (news.family && about === shown) drawHead(Object.assign(about, { family: news.family }));
  }

  /** Starts a run, unless the form still describes the one on show. False if Stop or another run came first. */
  async function ensureRun(form) {
    if (shown && fingerprint(form) === shownForm) return true;
    viewer.stop();
    const mine = (starting = {});
    viewer.draw();
    try {
      const whole = await ask("explore.start", { form });
      if (starting !== mine) return false;
      shownForm = fingerprint(form);
      show(whole, -1, true);
      return true;
    } finally {
      if (starting === mine) starting = null;
      viewer.draw();
    }
  }

  async function continueFrom(node) {
    await playBranch(await ask("explore.continue_from", { run: shown.id, node: node.id }));
  }

  function playBranch(whole) {
    show(whole);
    return viewer.canGrow && viewer.play();
  }

  const save = async (action, name, type) => Semie.download(name, await ask(action, { run: shown.id }), type);

  function drawHead() {
    const options = [["", "Choose…"], ...recordings];
    const tryExample = (prompt) => () => {
      setForm((form) => ({ ...form, prompt, seed: 0, decoder: "semie" }));
      Semie.explore.reset();
      setTimeout(() => press("play"), 200);
    };
    fill(
      parts.pickers,
      Semie.choice(
        "Recorded runs",
        options,
        shown?.recording ?? "",
        attempt((name) => name && openRecording(name)),
      ),
      h("span.s-muted.s-examples", "or run live:"),
      Object.entries(EXAMPLES).map(([name, prompt]) => button(name, tryExample(prompt), { title: prompt })),
      h(".s-spacer"),
      Semie.fileButton("Open a saved run", async (file) => show(await ask("explore.open_file", { file }))),
    );
    const { label, model, settings } = shown?.header ?? {};
    fill(
      parts.about,
      shown && [
        h(`span.s-tag.s-${shown.source}`, SOURCES[shown.source]),
        h("span.s-muted", ` ${label} · ${model.split("/").pop()} · seed ${settings.seed} `),
        shown.note && h("span", `· ${shown.note} `),
        shown.recording &&
          h(
            "a.s-link",
            { href: "#", onclick: linkHere, onpointerenter: aimLink, onfocus: aimLink },
            "Link to this step",
          ),
      ],
    );
    fill(parts.family, shown?.family.length > 1 && shown.family.map(outcomeCard));
  }

  const aimLink = (event) =>
    (event.target.href = `#${new URLSearchParams({ run: shown.recording, step: viewer.step + 1 })}`);

  function linkHere(event) {
    event.preventDefault();
    aimLink(event);
    history.replaceState(null, "", event.target.href);
    event.target.textContent = "The link is in the address bar";
    navigator.clipboard?.writeText(location.href).then(
      () => (event.target.textContent = "Link copied"),
      () => {},
    );
  }

  function outcomeCard(outcome, index) {
    const onclick = attempt(async () => show(await ask("explore.open_run", { run: outcome.id })));
    return h(
      "button.s-panel.s-outcome",
      { onclick, "aria-pressed": String(outcome.id === shown.id), title: outcome.answer, "data-key": outcome.id },
      h("span", h("b", index ? `Branch ${index}` : "Original"), outcome.origin && ` from ${outcome.origin}`),
      h(
        "span",
        outcome.answer == null
          ? "not finished yet"
          : Semie.oneLine(outcome.answer.length > 150 ? `…${outcome.answer.slice(-150)}` : outcome.answer),
      ),
      outcome.answer != null &&
        h("span.s-muted", `score ${outcome.score.toFixed(3)} · ${Semie.count(outcome.tokens, "token")}`),
    );
  }

  Semie.explore = {
    mount,
    show: inFront(show),
    playBranch: inFront(playBranch),
    openRecording: attempt(inFront(openRecording)),
    current: () => shown && { run: shown.id, step: viewer.step },
    /** After the debugger has added verdicts to the run. */
    async refresh(run) {
      if (shown?.id === run && !viewer.playing)
        viewer.show(new Semie.Run(await ask("explore.open_run", { run })), viewer.step);
    },
    fillForm: (form) => nextForm(form),
    step: attempt(async (form) => {
      viewer.stop();
      if (await ensureRun(form)) await viewer.forward();
    }),
    play: attempt(async (form) => (await ensureRun(form)) && viewer.play()),
    stop() {
      starting = null;
      viewer.stop();
      viewer.draw();
    },
    reset() {
      shown = shownForm = starting = null;
      memory.set("explore", null);
      drawHead();
      viewer.show(null);
    },
    settings() {
      const open = document.body.classList.toggle("s-settings-open");
      document.getElementById("explore-settings").setAttribute("aria-expanded", open);
    },
  };
})();
