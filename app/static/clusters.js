// The Clusters tab: one clustering decision, the evidence for it, and what-ifs with undo.
(() => {
  const { h, fill, button, ask, attempt, badge } = Semie;

  let element, parts, map;
  let opened = null; // the case, as the server described it
  let history = []; // each entry is {changes, labels}; the last one is on show
  let current = null;
  let pair = null;
  let followed = ""; // the step of Explore that was last taken over
  let latest = 0; // replies to older requests are dropped

  const whatIf = (state = history.at(-1)) => ({ case: opened.case, ...state });
  const settings = () => ({ ...opened.settings, ...history.at(-1).changes });
  const edited = () => Object.keys(history.at(-1).changes).length > 0 || history.at(-1).labels;

  function mount(root, requestSettings) {
    element = root;
    const panel = (name) => h(`section.s-panel.s-stack.s-${name}`);
    parts = {
      head: h(".s-bar"),
      miss: h("div"),
      controls: panel("what-if"),
      candidates: panel("candidates"),
      outcome: panel("outcomes"),
      matrix: panel("pairs"),
    };
    map = Semie.figure(
      "Map of the candidates, by embedding",
      "semie-map",
      260,
      (canvas) => opened?.map && current && Semie.drawMap(canvas, opened.map, current),
    );
    parts.mapNote = map.element.appendChild(h("p.s-muted"));
    parts.body = h(
      ".s-stack",
      { hidden: true },
      parts.controls,
      h(".s-debugger", h(".s-stack", parts.candidates, map.element), h(".s-stack", parts.outcome, parts.matrix)),
    );
    fill(
      element,
      h(
        ".s-stack",
        parts.head,
        parts.miss,
        parts.body,
        Semie.ownSamples.panel(requestSettings),
        Semie.judgeTools.panel(),
      ),
    );
    fill(
      parts.head,
      h("p.s-muted", "Run a step in Explore to see its clusters here, or bring your own samples below."),
    );
    Semie.whenShown(element, async () => {
      await Semie.mounted("explore"); // its first run may still be on the way
      if (!element.clientWidth) return;
      const at = Semie.explore.current();
      if (at?.step >= 0 && JSON.stringify(at) !== followed) open(at.run, at.step);
      else Semie.judgeTools.refresh();
    });
  }

  const open = attempt(async (run, index) => {
    followed = JSON.stringify(Semie.explore.current());
    Semie.showTab("clusters");
    await Semie.mounted("clusters");
    await show(await ask("clusters.open_step", { run, index }));
  });

  async function show(description) {
    followed = JSON.stringify(Semie.explore.current());
    [opened, history, pair, current] = [description, [], null, null];
    fill(parts.miss);
    await apply({ changes: {}, labels: null });
    if (opened !== description) return;
    Semie.judgeTools.refresh();
    map.canvas.hidden = !opened.map;
    fill(
      parts.mapNote,
      opened.map
        ? "Near means alike in wording. The NLI judge does not use this map."
        : "Placing the candidates with all-MiniLM-L6-v2…",
    );
    if (!opened.map) loadMap(description);
  }

  async function loadMap(description) {
    const positions = await ask("clusters.positions", { case: description.case }).catch((error) => error);
    if (opened !== description) return;
    if (positions instanceof Error) return fill(parts.mapNote, positions.message);
    opened.map = positions;
    map.canvas.hidden = false;
    fill(parts.mapNote, "Near means alike in wording. The NLI judge does not use this map.");
    map.redraw();
  }

  /** Shows `state` on top of `earlier`. If the server refuses it, everything stays as it was. */
  async function apply(state, earlier = history, judgeAll = false) {
    const mine = ++latest;
    try {
      const view = await ask("clusters.view", { what_if: whatIf(state), judge_all: judgeAll });
      if (mine !== latest) return;
      if (JSON.stringify(state.changes) !== JSON.stringify(history.at(-1)?.changes)) pair = null;
      [current, history] = [view, [...earlier, state]];
    } finally {
      if (mine === latest && current) draw();
    }
  }

  const refresh = (judgeAll) => apply(history.at(-1), history.slice(0, -1), judgeAll);
  const regroup = attempt((relabel) => apply({ ...history.at(-1), labels: current.nodes.map(relabel) }));

  const change = attempt((name, value) => {
    const changes = { ...history.at(-1).changes, [name]: value };
    if (value === opened.settings[name]) delete changes[name];
    // Another judge makes its own clusters. Weighing them differently keeps those made by hand.
    return apply({ changes, labels: ["estimator", "alpha"].includes(name) ? history.at(-1).labels : null });
  });

  const choosePair = attempt(async (a, b) => {
    const asked = whatIf();
    const reply = await ask("clusters.pair", { what_if: asked, a, b });
    if (JSON.stringify(asked) !== JSON.stringify(whatIf())) return;
    pair = reply;
    await refresh();
    parts.matrix.querySelector(".s-verdict")?.scrollIntoView({ block: "nearest" });
  });

  function draw() {
    parts.body.hidden = false;
    drawHead();
    drawControls();
    fill(
      parts.candidates,
      h("h3", "What the judge read"),
      h(
        "p.s-muted",
        "Highlights show where a text differs from the one most like it. Move a text to overrule the judge.",
      ),
      current.warnings.map((warning) =>
        h(
          "p.s-note",
          h("b.s-warning", `⚠ ${warning.title}: `),
          warning.text,
          " ",
          button(
            warning.places.map((place) => `#${place + 1}`).join(", "),
            () => choosePair(warning.places[0], warning.places.at(-1)),
            { class: "s-link", "data-key": warning.title },
          ),
        ),
      ),
      current.clusters.map(clusterCard),
    );
    drawOutcomes();
    const judgeAll = attempt(async () => {
      await refresh(true);
      await Semie.explore.refresh(opened.run);
    });
    fill(parts.matrix, Semie.pairMatrix(current, pair, choosePair, judgeAll), pair && Semie.pairDetails(pair));
    map.redraw();
  }

  function drawHead() {
    const { run, index, steps } = opened;
    fill(
      parts.head,
      run && [
        button("◀", () => open(run, index - 1), { disabled: index === 0, "aria-label": "Earlier step" }),
        h("b", `Step ${index + 1} of ${steps}`),
        button("▶", () => open(run, index + 1), { disabled: index + 1 === steps, "aria-label": "Later step" }),
      ],
      opened.groups?.length > 1 && Semie.choice("Group", opened.groups, opened.group, Semie.ownSamples.showGroup),
      h("span.s-title", opened.title),
    );
  }

  function drawControls() {
    const now = settings();
    const reads = !["none", "random"].includes(now.judge);
    const applies = {
      rule: now.judge === "nli",
      checks: now.judge === "nli",
      view: reads,
      similarity: now.judge === "embedding",
    };
    const control = ({ name, label, help, choices }) =>
      choices.length
        ? Semie.choice(label, [...new Set([...choices, now[name]])], now[name], (value) => change(name, value), help)
        : h(
            "label.s-field",
            { title: help },
            h("span", label),
            h("input.s-number", {
              type: "number",
              step: 0.05,
              value: now[name],
              "data-key": name,
              "aria-label": label,
              onchange: (event) => change(name, event.target.valueAsNumber),
            }),
          );
    fill(
      parts.controls,
      h(
        ".s-bar",
        h("strong", "What if…"),
        opened.controls.filter(({ name }) => applies[name] ?? true).map(control),
        h(".s-spacer"),
        button(
          "Undo",
          attempt(() => apply(history.at(-2), history.slice(0, -2))),
          { disabled: history.length < 2 },
        ),
        button(
          "Start over",
          attempt(() => apply({ changes: {}, labels: null })),
          { disabled: !edited() },
        ),
      ),
    );
  }

  function clusterCard(cluster, rank) {
    const members = current.nodes.filter((node) => node.cluster === rank).sort((a, b) => b.probability - a.probability);
    const fresh = current.clusters.length;
    const others = current.clusters.map((other, to) => [to, other.letter]).filter(([to]) => to !== rank);
    const picker = (name, prompt, options, onPick) =>
      h(
        "select",
        { "aria-label": name, "data-key": name, onchange: (event) => onPick(Number(event.target.value)) },
        h("option", { value: "" }, prompt),
        options.map(([value, text]) => h("option", { value }, text)),
      );
    return h(
      ".s-cluster",
      { style: { "--colour": Semie.clusterColour(rank) } },
      h(
        ".s-bar",
        badge(current, rank),
        h("b", Semie.percent(cluster.mass)),
        h("span.s-muted", cluster.kept ? "kept" : "pruned"),
        h(".s-spacer"),
        members.length > 1 && [
          button("Split", () => regroup((node) => (node.cluster === rank ? fresh + node.place : node.cluster)), {
            "aria-label": `Split cluster ${cluster.letter}`,
            "data-key": `split ${rank}`,
          }),
          others.length > 0 &&
            picker(`Merge cluster ${cluster.letter}`, "Merge into…", others, (to) =>
              regroup((node) => (node.cluster === rank ? to : node.cluster)),
            ),
        ],
      ),
      members.map((member) =>
        h(
          ".s-member",
          h("span.s-muted", `#${member.place + 1} ${Semie.MARKS[member.fate]}`),
          h(
            "span.s-reading",
            Semie.marked(current.pieces[member.place]),
            member.finished && " [end]",
            member.count > 1 && h("b", ` [×${member.count}]`),
          ),
          h("span.s-muted", Semie.percent(member.share)),
          current.nodes.length > 1 &&
            picker(
              `Move candidate ${member.place + 1}`,
              "Move to…",
              [...others, ...(members.length > 1 ? [[fresh, "its own"]] : [])],
              (to) => regroup((node) => (node === member ? to : node.cluster)),
            ),
        ),
      ),
    );
  }

  function drawOutcomes() {
    const outcome = (title, step) =>
      h(
        ".s-stack.s-outcome-column",
        h("h3", h("span.s-muted", `${title}: `), step.headline),
        Semie.massBars(step, step.nodes),
        Semie.derivationOf(step),
      );
    const goOn = attempt(async () =>
      Semie.explore.playBranch(await ask("clusters.continue_from", { what_if: whatIf() })),
    );
    const exportPairs = attempt(async () =>
      Semie.download(
        "corrections.jsonl",
        await ask("clusters.export_corrections", { what_if: whatIf() }),
        "application/jsonl",
      ),
    );
    fill(
      parts.outcome,
      h(".s-columns.s-tight", outcome("Original", opened.original), edited() && outcome("What if", current)),
      h(
        ".s-bar",
        opened.run && [
          button("Continue from here", goOn, { class: "s-button s-primary" }),
          h("span.s-muted", `decodes a new branch with ${opened.model.split("/").pop()}; the original stays`),
        ],
        current.corrections > 0 && button(`Export ${Semie.count(current.corrections, "corrected pair")}`, exportPairs),
      ),
    );
  }

  async function showMiss(run, other) {
    const miss = await ask("clusters.miss", { run, other });
    const whole = await ask("explore.open_run", { run });
    await open(run, miss.step);
    const inTree = () => {
      Semie.explore.show(whole, miss.step);
      const { viewer } = Semie.explore;
      if (miss.node != null) Object.assign(viewer, { node: miss.node }).draw();
    };
    const place = current?.nodes.find((node) => node.id === miss.node)?.place;
    fill(
      parts.miss,
      h(
        "p.s-panel.s-miss",
        h(
          "b",
          miss.cause === "found" ? "Not missed. " : `The other run's path left SEMIE's tree here: ${miss.cause}. `,
        ),
        Semie.symbols(miss.explanation),
        place != null && ` It is #${place + 1} below. `,
        " ",
        button("Show it in the tree", inTree, { class: "s-link" }),
      ),
    );
  }

  Semie.clusters = {
    mount,
    open,
    show,
    showMiss,
    state: () => opened && history.length > 0 && { ...opened, changes: history.at(-1).changes, settings: settings() },
  };
})();
