"""Prints a run's steps in the terminal as they come."""

from rich.console import Console
from rich.text import Text

from semie.answers.thinking import thinking_parts
from semie.clusters import cluster_letter
from semie.errors import count
from semie.search.decoders import DECODER_PARTS, why_it_won, width_rule
from semie.search.served import caveat
from semie.search.wording import fate
from semie.trace import Candidate, Step, Trace
from semie.trace.state import State
from semie.view.terminal import one_line, printable

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")
_MARKS = {"kept": "●", "merged": "○", "pruned": "×"}
_CONTEXT_CHARACTERS = 32


class LiveView:
    def __init__(self, trace: Trace) -> None:
        self._console = Console(highlight=False, soft_wrap=True)
        self._settings = trace.settings
        self._state = State()
        self._number = 0
        title = f"{DECODER_PARTS[trace.decoder].label} on {one_line(trace.model)}, seed {trace.settings.seed}"
        self._console.print(Text(title, "bold"), Text("  ● kept  ○ merged  × pruned", "dim"))
        if trace.served:
            self._console.print(Text(caveat(trace.served), "dim"))

    def show_step(self, step: Step) -> None:
        self._number += 1
        rule = width_rule(self._settings, step)
        heading = Text.assemble((f"\nStep {self._number}", "bold"), f"  {rule.headline(step, self._settings)}")
        if rule.judged:
            entropy = f"{step.semantic_entropy:.2f}" if rule.measured(step) else "not measured"
            heading.append(f"  Ĥ_sem {entropy}, B_t {step.branching_factor}", "dim")
        if step.narrowed:
            heading.append("  narrowed", "yellow")
        self._console.print(heading)
        for candidate in sorted(step.candidates, key=lambda c: (c.cluster, -c.log_weight)):
            self._console.print(self._line(candidate, step))
        self._state = self._state.after(step)

    def show_answer(self, trace: Trace) -> None:
        if trace.answer:
            self._console.print(Text("\nAnswer" + ("" if trace.answer.finished else " (cut at T)"), "bold"))
            parts = thinking_parts(trace.answer.text)
            self._console.print(Text.assemble(*((printable(text), "dim italic" * aside) for text, aside in parts)))
            self._console.print(Text(one_line(why_it_won(trace, self._state)), "dim"))
        cost = trace.cost
        bill = (
            f"\n{count(cost.generated_tokens, 'token')} generated (G·T = {trace.settings.token_budget:,}), "
            f"{cost.computed_tokens:,} computed, {count(cost.judge_pairs, 'judge pair')}, {cost.seconds:.1f} s"
        )
        self._console.print(Text(bill, "dim"))

    def _line(self, candidate: Candidate, step: Step) -> Text:
        outcome = fate(candidate, step)
        before = self._state.parent(candidate.parent).text
        context = before if len(before) <= _CONTEXT_CHARACTERS else "…" + before[1 - _CONTEXT_CHARACTERS :]
        label = f"  {_MARKS[outcome]} {cluster_letter(candidate.cluster)} {step.masses[candidate.cluster]:4.0%}  "
        notes = (f" [×{candidate.count}]" if candidate.count > 1 else "") + (" [end]" if candidate.finished else "")
        notes += "" if candidate.reward is None else f" [scorer {candidate.reward:+z.3g}]"
        if any(is_thinking for _, is_thinking in thinking_parts(candidate.text, before + candidate.opening)):
            notes += " [thinking]"
        return Text.assemble(
            (label, _COLOURS[candidate.cluster % len(_COLOURS)]),
            (one_line(context), "dim"),
            (one_line(candidate.text), "bold" if outcome == "kept" else ""),
            (notes, "dim"),
        )
