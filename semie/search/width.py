"""The width rules, which choose the clusters that continue after a step and explain that choice to the user."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from semie.clusters import cluster_letter, measured_masses
from semie.errors import count
from semie.judges.registry import judge_kind
from semie.search.branching import Branching
from semie.search.wording import fate
from semie.settings import Settings
from semie.trace import Candidate, Step
from semie.trace.state import State

Derivation = list[tuple[str, str]]  # (label, formula with a step's numbers) for each line of the working


@dataclass(frozen=True)
class Promotion:
    """A width rule's decision: the ranks of the clusters to keep, B_t, and the B_max that applied."""

    ranks: Sequence[int]
    width: int
    max_width: int


@dataclass(frozen=True)
class Choices:
    """The input to a width rule: a step's clusters and their entropy."""

    leaders: Sequence[Candidate]  # each cluster's representative, the heaviest cluster first
    entropy: float
    asked_width: int | None = None  # the result of the user's own rule, if there is one, which replaces equation 4


class WidthRule(ABC):
    """Chooses which of a step's clusters continue, and explains the choice."""

    judged = False  # whether the clusters come from a judge

    @abstractmethod
    def promote(self, choices: Choices, state: State, settings: Settings) -> Promotion:
        """Chooses the clusters to keep."""

    @abstractmethod
    def headline(self, step: Step, settings: Settings) -> str:
        """Returns a one-line summary of what happened at the step."""

    def derivation(self, step: Step, settings: Settings) -> Derivation:
        """Returns the arithmetic that led to the step's width, line by line."""
        return []

    def why(self, candidate: Candidate, step: Step) -> str:
        """Returns a sentence on why the candidate was kept, merged or pruned."""
        return f"Its path is number {candidate.cluster + 1} by probability.{_ending(candidate)}"

    def measured(self, step: Step) -> bool:
        """Returns whether the step's entropies are worth showing. The entropy of a single sample is not."""
        return step.samples > 1 or bool(step.ended)

    def has_meanings(self, settings: Settings) -> bool:
        """Returns whether the clusters are meanings, which they are not without a judge or with a control judge."""
        return self.judged and judge_kind(settings.judge).reads != "nothing"


class ByEntropy(WidthRule):
    """Sets B_t from the entropy (lines 17 to 19 of Algorithm 1). Each answer that has ended lowers B_max by one."""

    def promote(self, choices: Choices, state: State, settings: Settings) -> Promotion:
        return self.promote_within(max(1, settings.width_limit - len(state.answers)), choices, settings)

    def promote_within(self, max_width: int, choices: Choices, settings: Settings) -> Promotion:
        """Keeps the B_t heaviest clusters, with `max_width` as B_max."""
        if choices.asked_width is None:
            width = Branching(choices.entropy, settings.alpha, max_width, len(choices.leaders)).width
        else:
            width = max(1, min(choices.asked_width, max_width, len(choices.leaders)))
        return Promotion(range(width), width, max_width)

    def _branching(self, step: Step) -> Branching:
        return Branching(step.semantic_entropy, step.alpha, step.max_width, len(step.masses))

    def _width_lines(self, step: Step, settings: Settings, choice: str) -> Derivation:
        width = ("Branches, rounded up", self._branching(step).width_line(choice))
        if step.asked_width is not None:
            width = ("Branches, by your own rule", _own_width_line(step))
        elif "width" in settings.own_code:  # the debugger regrouped this step, and was not given the function
            width = ("Number of branches (by the paper's rule, since yours is not loaded)", width[1])
        if (answers := settings.width_limit - step.max_width) <= 0:
            return [width]
        limit = f"B_max = {settings.width_limit} − {answers} = {step.max_width}"
        return [(f"Limit, less {count(answers, 'ended answer')}", limit), width]


class ByMeanings(ByEntropy):
    """SEMIE's rule: B_t follows the entropy of the meanings that the judge finds."""

    judged = True

    def headline(self, step: Step, settings: Settings) -> str:
        if step.samples == 1:
            return f"1 sample, so {self._going_on(step)}"
        link = "so" if _kept(step) == len(step.masses) else "cut to"
        if step.asked_width is not None:
            link = "so your rule keeps"
        return f"{count(step.samples, 'sample')}, {self._clusters(step, settings)}, {link} {self._going_on(step)}"

    def derivation(self, step: Step, settings: Settings) -> Derivation:
        if not self.measured(step):
            return [*self._spread_lines(step), ("Branches", "B_t = 1")]
        return self._spread_lines(step) + self._width_lines(step, settings, "meaning")

    def why(self, candidate: Candidate, step: Step) -> str:
        outcome, letter = fate(candidate, step), cluster_letter(candidate.cluster)
        if outcome == "kept":
            return (
                f"Of the wordings of meaning {letter} it has the most weight, so it is the one that goes "
                f"on.{_ending(candidate)}"
            )
        if outcome == "merged":
            return f"It shares meaning {letter} with {_leader(candidate, step)}, and adds its weight there."
        return (
            f"Meaning {letter} is number {candidate.cluster + 1} by weight, and this step keeps only "
            f"{step.branching_factor}."
        )

    def _going_on(self, step: Step) -> str:
        return count(step.branching_factor, "branch")

    def _clusters(self, step: Step, settings: Settings) -> str:
        """Words the number of clusters.

        Ended ones are counted separately as answers, unless they can merge with live ones.
        """
        noun = "meaning" if self.has_meanings(settings) else "cluster"
        ended = len({candidate.cluster for candidate in step.candidates if candidate.finished})
        if settings.votes_by_weight or ended in (0, len(step.masses)):
            return count(len(step.masses), noun)
        return f"{count(len(step.masses) - ended, noun)} and {count(ended, 'answer')}"

    def _spread_lines(self, step: Step) -> Derivation:
        """Returns the lines of the derivation for the semantic entropy and the effective number of meanings."""
        if not self.measured(step):
            return [("Semantic entropy", "Ĥ_sem not measured: there is one sample")]
        branching = self._branching(step)
        earlier = f", with {count(len(step.ended), 'earlier answer')}" if step.ended else ""
        spread = (f"Semantic entropy{earlier}", branching.entropy_line(measured_masses(step)))
        if step.asked_width is not None:  # a user's rule is not given the effective number
            return [spread]
        return [spread, ("Effective meanings", branching.effective_line())]


class ByLiveMeanings(ByMeanings):
    """SEMIE's rule for a vote by weight.

    Every ended cluster is kept, so no vote is lost, and B_t counts live ones only.
    """

    def promote(self, choices: Choices, state: State, settings: Settings) -> Promotion:
        return self.promote_within(settings.width_limit, choices, settings)

    def promote_within(self, max_width: int, choices: Choices, settings: Settings) -> Promotion:
        width = super().promote_within(max_width, choices, settings).width
        ended = [rank for rank, leader in enumerate(choices.leaders) if leader.finished]
        live = [rank for rank, leader in enumerate(choices.leaders) if not leader.finished]
        return Promotion(ended + live[:width], width, max_width)

    def _going_on(self, step: Step) -> str:
        answers = sum(candidate.promoted and candidate.finished for candidate in step.candidates)
        counts = {"branch": _kept(step) - answers, "answer": answers}
        return " and ".join(count(number, noun) for noun, number in counts.items() if number)


class OwnSamples(ByMeanings):
    """Explains a user's own samples, which are grouped outside any search, so that nothing branches or is pruned."""

    def headline(self, step: Step, settings: Settings) -> str:
        return f"{count(step.samples, 'sample')}, {self._clusters(step, settings)}"

    def derivation(self, step: Step, settings: Settings) -> Derivation:
        return self._spread_lines(step)

    def why(self, candidate: Candidate, step: Step) -> str:
        letter = cluster_letter(candidate.cluster)
        if candidate.promoted:
            return f"It is the leading wording of meaning {letter}."
        return f"It shares meaning {letter} with {_leader(candidate, step)}, and adds its weight there."


class ByNextToken(ByEntropy):
    """EDEN's rule, as the SEMIE paper states it: B_t follows the next-token entropy (equation 1) of the top beam."""

    def measured(self, step: Step) -> bool:
        return True

    def headline(self, step: Step, settings: Settings) -> str:
        branching = self._branching(step)
        link = "cut to" if branching.held else "so" if step.alpha == 1 else f"so at α = {step.alpha:g},"
        choices = "paths" if _is_over_all_branches(step) else "next tokens"
        branches = count(step.branching_factor, "branch")
        return f"The entropy is that of {branching.printed_effective} equally likely {choices}, {link} {branches}"

    def derivation(self, step: Step, settings: Settings) -> Derivation:
        branching = self._branching(step)
        where = (
            "over all (branch, token) pairs" if _is_over_all_branches(step) else "at the end of the likeliest branch"
        )
        return [
            ("Entropy of the next token", f"H = {branching.printed_entropy} {where}"),
            ("Effective choices", branching.effective_line()),
            *self._width_lines(step, settings, "path"),
        ]


class FixedWidth(WidthRule):
    """Beam search's rule, as in transformers.

    Ended candidates among the top G become answers, and the best G live ones continue until there are G answers.
    """

    def promote(self, choices: Choices, state: State, settings: Settings) -> Promotion:
        leaders, width = choices.leaders, settings.width_limit
        ended = [rank for rank, leader in enumerate(leaders[:width]) if leader.finished]
        live = [rank for rank, leader in enumerate(leaders) if not leader.finished][:width]
        # In the last step, beams cut at T compete with the answers.
        is_last = len(state.beams[0].token_ids) + 1 >= settings.max_tokens
        stops = len(state.answers) + len(ended) >= width and not is_last
        return Promotion(ended if stops else ended + live, min(width, len(leaders)), width)

    def measured(self, step: Step) -> bool:
        return True

    def headline(self, step: Step, settings: Settings) -> str:
        if step.max_width == 1:
            return "The likeliest token goes on" if len(step.candidates[0].token_ids) == 1 else "The greedy answer"
        return f"{count(_kept(step), 'branch')} kept, whatever they mean"


class KeepAll(WidthRule):
    """Keeps every candidate, for the decoders that draw independent samples."""

    def promote(self, choices: Choices, state: State, settings: Settings) -> Promotion:
        return Promotion(range(len(choices.leaders)), len(choices.leaders), settings.budget)

    def headline(self, step: Step, settings: Settings) -> str:
        return f"{count(step.samples, 'independent sample')}, {_kept(step)} distinct"

    def why(self, candidate: Candidate, step: Step) -> str:
        return f"An independent sample: all of them go on.{_ending(candidate)}"


@dataclass(frozen=True)
class ChosenByHand(WidthRule):
    """Explains a step at which the user overruled `rule`, by choosing one candidate or writing their own text."""

    rule: WidthRule

    def promote(self, choices: Choices, state: State, settings: Settings) -> Promotion:
        return self.rule.promote(choices, state, settings)

    def measured(self, step: Step) -> bool:
        return self.rule.measured(step)

    def has_meanings(self, settings: Settings) -> bool:
        return self.rule.has_meanings(settings)

    def headline(self, step: Step, settings: Settings) -> str:
        return "Your own text" if step.edit and step.edit.written else "Continued from one chosen sample"

    def why(self, candidate: Candidate, step: Step) -> str:
        if step.edit and step.edit.written:
            return f"You wrote this. The model gives it a log probability of {candidate.logprob:.2f}."
        return "You chose to continue from here." if candidate.promoted else "Another sample was chosen instead."


def by_meanings(settings: Settings) -> ByMeanings:
    """Returns the variant of SEMIE's width rule that these settings call for."""
    return ByLiveMeanings() if settings.votes_by_weight else ByMeanings()


def _own_width_line(step: Step) -> str:
    """Writes out what the user's rule gave, and any limit that changed it."""
    asked, width = step.asked_width, step.branching_factor
    if asked is None or asked == width:
        return f"B_t = {width} by your rule"
    if asked < width:
        return f"B_t = max({asked} by your rule, 1) = 1"
    limit = f"B_max = {step.max_width}" if width == step.max_width else count(len(step.masses), "meaning")
    return f"B_t = min({asked} by your rule, {limit}) = {width}"


def _is_over_all_branches(step: Step) -> bool:
    """Returns whether a stored EDEN step took its entropy over all (branch, token) pairs, not just one branch's."""
    return not math.isclose(step.semantic_entropy, step.token_entropy, abs_tol=1e-9)


def _kept(step: Step) -> int:
    return sum(candidate.promoted for candidate in step.candidates)


def _ending(candidate: Candidate) -> str:
    return " It has ended, so it is a possible answer." if candidate.finished and candidate.promoted else ""


def _leader(candidate: Candidate, step: Step) -> str:
    """Returns the quoted text of the kept candidate in this candidate's cluster."""
    leader = next(other for other in step.candidates if other.promoted and other.cluster == candidate.cluster)
    return f"“{leader.text.strip():.80}”"
