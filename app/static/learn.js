// The Learn tab: one lesson on screen at a time. The lessons themselves are in lesson_*.js.
(() => {
  const { h, fill, button, ask, attempt, symbols, memory } = Semie;

  /**
   * A page is one screen of a lesson:
   *   key, lesson, short, title, text, formulas: what it says
   *   prompt: what to try; inTheRace: its closing words, where no recorded step is its sighting
   *   start, request(state): its controls' first values, and the [action, arguments] that give its `data`
   *   controls, picture(data, state, set), figures, readout(data, state): the live part
   *   question: {ask, options, right, state, answer(data), caveat}, where `state` is the one that shows the answer
   */
  const pages = [];
  const built = new Map(); // a page keeps its state while another is on show
  let parts, sightings;

  function mount(element) {
    Semie.whenShown(
      element,
      attempt(async () => {
        sightings ??= await ask("learn.sightings");
        if (parts) return;
        parts = { nav: h("nav.s-bar.s-lesson-nav", { "aria-label": "Lessons" }), body: h("div") };
        fill(element, h(".s-stack.s-learn", parts.nav, parts.body));
        open(pages.find((page) => page.key === memory.get("lesson")) ?? pages[0]);
      }),
    );
  }

  function open(page) {
    memory.set("lesson", page.key);
    const firstPages = pages.filter((each, place) => each.lesson !== pages[place - 1]?.lesson);
    fill(
      parts.nav,
      firstPages.map((first) => [
        first.lesson === 6 && h("span.s-muted.s-lesson-name", "deeper:"),
        h(
          "button.s-button",
          {
            "aria-pressed": String(first.lesson === page.lesson),
            "aria-label": `Lesson ${first.lesson}: ${first.short}`,
            "data-key": first.key,
            onclick: () => open(first),
          },
          h("b", first.lesson),
          h("span.s-lesson-name", ` ${first.short}`),
        ),
      ]),
    );
    if (!built.has(page)) built.set(page, build(page));
    fill(parts.body, built.get(page));
  }

  /** For a button that leaves the screen with its page: the keyboard goes on from the new title. */
  function goTo(page) {
    open(page);
    window.scrollTo(0, 0);
    parts.body.querySelector("h2").focus({ preventScroll: true });
  }

  function build(page) {
    const live = liveStage(page);
    const siblings = pages.filter((each) => each.lesson === page.lesson);
    const partLinks =
      siblings.length > 1 &&
      siblings.map((each, place) => [
        " · ",
        each === page ? `part ${place + 1}` : button(`part ${place + 1}`, () => goTo(each), { class: "s-link" }),
      ]);
    // What the real run shows would give the answer away, so it waits for the guess.
    const note = h("span", { hidden: true }, sightings[page.key]?.note ?? page.inTheRace, " ");
    return h(
      "article.s-lesson",
      { "data-page": page.key },
      h(
        ".s-lesson-text",
        h("header", h("small.s-muted", `Lesson ${page.lesson}`, partLinks), h("h2", { tabindex: -1 }, page.title)),
        page.text.map((paragraph) => h("p", symbols(paragraph))),
        page.formulas?.map(([notation, label]) => h(".s-formula", Semie.formula(notation), h("span.s-muted", label))),
      ),
      question(page, live, () => (note.hidden = false)),
      live.element,
      closing(page, note),
    );
  }

  /** The controls and the picture. One request is under way at a time, and the newest state is drawn last. */
  function liveStage(page) {
    let state = page.start;
    let [shown, asking] = [null, false];
    const controls = (page.controls ?? []).map((make) => make(set));
    const [picture, readout] = [h(".s-lesson-picture"), h(".s-readout", { role: "status" })];
    const figures = (page.figures ?? []).map(({ title, height, draw }, place) =>
      Semie.figure(
        title,
        `semie-${page.key}-${place + 1}`,
        height,
        (canvas) => shown && draw(canvas, shown.data, shown.state),
      ),
    );
    const element = h(
      "section.s-panel.s-stage",
      { "aria-label": "Try it" },
      h("p", h("b", "Try it. "), symbols(page.prompt)),
      controls.length > 0 &&
        h(
          ".s-knobs",
          controls.map((control) => control.element),
        ),
      picture,
      figures.map((figure) => figure.element),
      readout,
    );

    const catchUp = attempt(async () => {
      element.setAttribute("aria-busy", (asking = true));
      try {
        while (shown?.state !== state) {
          const wanted = state;
          const request = JSON.stringify(page.request(wanted));
          const data = request === shown?.request ? shown.data : await ask(...page.request(wanted));
          shown = { state: wanted, request, data };
          fill(picture, page.picture?.(data, wanted, set));
          figures.forEach((figure) => figure.redraw());
          fill(
            readout,
            [page.readout(data, wanted)].flat().map((line) => h("p", symbols(line))),
          );
        }
      } finally {
        element.setAttribute("aria-busy", (asking = false));
      }
    });

    function set(change) {
      state = { ...state, ...change };
      controls.forEach((control) => control.show(state));
      if (!asking) catchUp();
    }

    set({});
    return { element, set };
  }

  function question(page, live, onGuess) {
    const { ask: wording, options, right, answer, caveat } = page.question;
    const state = { ...page.start, ...page.question.state };
    const reply = h(".s-reply", { "aria-live": "polite" });
    const showMe = () => {
      live.set(state);
      live.element.scrollIntoView({ block: "nearest" });
    };
    const guess = (chosen) =>
      attempt(async () => {
        const data = await ask(...page.request(state));
        buttons.forEach((each, place) => each.setAttribute("aria-pressed", place === chosen));
        const verdict = chosen === right ? h("b.s-right", "Right. ") : h("b.s-warning", "Not quite. ");
        fill(
          reply,
          h("p", verdict, symbols(answer(data)), " ", button("Show me in the picture", showMe, { class: "s-link" })),
          caveat && h("p.s-note", symbols(caveat(data))),
        );
        onGuess();
      });
    const buttons = options.map((option, place) => button(option, guess(place), { "aria-pressed": "false" }));
    return h("section.s-panel.s-question", h("p", h("b", "Predict. "), symbols(wording)), h(".s-bar", buttons), reply);
  }

  function closing(page, note) {
    const sighting = sightings[page.key];
    const link = sighting
      ? button(
          `Open step ${sighting.step} in Explore`,
          () => Semie.explore.openRecording(sighting.recording, sighting.step),
          { class: "s-link" },
        )
      : button("Open the race in Compare", () => Semie.showTab("compare", "one-prompt"), { class: "s-link" });
    const next = pages[pages.indexOf(page) + 1];
    return h(
      ".s-closing",
      h("p", h("b", "In a real run. "), note, link),
      next &&
        button(next.lesson === page.lesson ? "Next part →" : "Next lesson →", () => goTo(next), {
          class: "s-button s-primary",
        }),
    );
  }

  Semie.learn = { mount, pages };
})();
