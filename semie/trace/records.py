"""The dataclasses that record a run. Everything downstream of the search sees only these."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from typing import Annotated, Literal

from pydantic import AliasChoices, Field

from semie.chat import Chat, Message
from semie.settings import Settings

Tokens = tuple[int, ...]

MAX_ENDINGS = 32  # of one candidate
MAX_ROLLOUTS_ENDED = 32  # candidates with endings in one step; every pair of them is compared


@dataclass(frozen=True)
class Cost:
    generated_tokens: int = 0  # the paper's count: every token of every rollout
    computed_tokens: int = 0  # distinct rows that the model ran for them
    judge_pairs: int = 0
    seconds: float = 0.0
    judge_seconds: float = 0.0  # part of `seconds`

    def __add__(self, other: Cost) -> Cost:
        return Cost(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))


@dataclass(frozen=True)
class Scores:
    """An NLI model's probabilities for one direction of a pair."""

    entailment: float
    neutral: float
    contradiction: float

    @property
    def label(self) -> str:
        """The name of the likeliest label."""
        return max(("contradiction", "neutral", "entailment"), key=lambda name: getattr(self, name))


@dataclass(frozen=True)
class Verdict:
    """Whether two samples mean the same, and why. `a` and `b` are their indices among the step's candidates."""

    same: bool
    reason: str  # a short name that explain/reasons.py knows, or else words that are shown as they are
    a: int = 0
    b: int = 0
    trained: Scores | None = None  # from our trained model, whose labels are same, different and conflicting
    forward: Scores | None = None  # from a plain NLI model, with a as the premise; None if it was not needed
    backward: Scores | None = None
    similarity: float | None = None
    texts: tuple[str, str] | None = None  # what was compared, where that is not the two readings
    cut: bool = False  # the judge read only part of the texts
    history: Verdict | None = None  # the verdict on the earlier sentences of the two branches
    reply: str | None = None  # what the language model replied, if one judged
    # Whether each answer entails that it cannot say. No judge sets it: it is here so that a file that has it keeps it.
    refusals: tuple[Scores | None, Scores | None] | None = None
    # What each of the fitted judge's inputs added to the log odds. Files hold it under the key "pushes".
    contributions: Annotated[
        tuple[tuple[str, float], ...] | None,
        Field(validation_alias=AliasChoices("contributions", "pushes"), serialization_alias="pushes"),
    ] = None

    @property
    def probability(self) -> float | None:
        """P(same), from the sum of the contributions, or None if no weights decided this verdict."""
        if self.contributions is None:
            return None
        return 0.5 + math.tanh(sum(value for _, value in self.contributions) / 2) / 2

    @property
    def is_upper_bound(self) -> bool:
        """Whether `probability` is only the most that P(same) could have been.

        An earlier judge skipped the second direction of a pair that could no longer merge, so its score is unknown.
        """
        return self.reason == "out of reach"


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One distinct continuation of one beam."""

    id: int
    parent: int | None  # None at the root
    token_ids: Tokens
    text: str
    logprob: float  # of these tokens alone
    log_weight: float  # log w_i
    count: int = 1
    draws: tuple[int, ...] = ()  # the rollout indices that sampled it
    token_entropies: tuple[float, ...] = ()  # equation 1 before each token
    finished: bool = False
    reading: str | None = None  # what the judge read
    cluster: int = 0  # clusters are numbered by falling mass
    promoted: bool = False
    ballot: str | None = None  # the final answer that it votes for
    opening: str = ""  # on a child of the root: the thinking tag that the chat template wrote before it
    reward: float | None = None  # what the user's scorer gave the text up to its end
    push: float = 0.0  # the part of `log_weight` that comes from the user's scorer


@dataclass(frozen=True)
class Edit:
    """How a user overruled a step."""

    description: str
    node: int | None = None  # decoding went on from this candidate alone
    written: bool = False  # the user wrote its text


@dataclass(frozen=True)
class Ending:
    """One sampled continuation of a candidate, or of part of an answer, to its end. It is no part of the search."""

    place: int  # the candidate's index in its step, or how many of the answer's sentences came before
    text: str  # only the continuation
    finished: bool
    ballot: str | None = None  # equal for equal final answers within the step


@dataclass(frozen=True, kw_only=True)
class Step:
    """One iteration of Algorithm 1."""

    candidates: tuple[Candidate, ...]
    masses: tuple[float, ...]  # one for each cluster, the heaviest first
    semantic_entropy: float  # in nats. For greedy, beam and EDEN, this and `lexical_entropy` equal `token_entropy`.
    lexical_entropy: float
    token_entropy: float  # equation 1 at the leading beam, before the step
    branching_factor: int
    max_width: int  # B_max, less the answers so far
    alpha: float
    asked_width: int | None = None  # what the user's own rule gave as B_t, before the limits; None under any other rule
    narrowed: bool = False  # the G·T cap reduced this step's samples
    waiting: tuple[int | None, ...] = ()  # earlier beams that stay as they are: cut at T, or the root for more draws
    # The ballot and the log weight of each answer that ended earlier, where a vote carries weights. They count in both
    # entropies, which would otherwise fall whenever a branch ends.
    ended: tuple[tuple[str | None, float], ...] = ()
    settled: bool = False  # the answer rule ended the run here, though beams were live
    verdicts: tuple[Verdict, ...] = ()  # pairs that the judge skipped are absent
    cost: Cost = Cost()
    edit: Edit | None = None
    map: tuple[tuple[float, float], ...] | None = None  # embedding positions, stored so that replay needs no model
    endings: tuple[Ending, ...] = ()

    @property
    def samples(self) -> int:
        return sum(candidate.count for candidate in self.candidates)


@dataclass(frozen=True, kw_only=True)
class Beam:
    """A path from the prompt to the candidate `id`. The root has no id."""

    id: int | None = None
    token_ids: Tokens = ()
    text: str = ""  # begins with `opening`, so that whoever reads it can tell the thinking from the answer
    logprob: float = 0.0
    finished: bool = False
    draws: tuple[int, ...] = ()
    ballot: str | None = None
    opening: str = ""
    reward: float = 0.0

    def extended(self, candidate: Candidate) -> Beam:
        """Returns this path with the candidate added to its end."""
        return Beam(
            id=candidate.id,
            token_ids=self.token_ids + candidate.token_ids,
            text=self.text + candidate.opening + candidate.text,
            logprob=self.logprob + candidate.logprob,
            finished=candidate.finished,
            draws=candidate.draws,
            ballot=candidate.ballot,
            opening=self.opening + candidate.opening,
            reward=candidate.reward or 0.0,
        )

    @property
    def written(self) -> str:
        """The text of its tokens, without the `opening` that the chat template wrote."""
        return self.text.removeprefix(self.opening)

    def is_complete(self, max_tokens: int) -> bool:
        """Returns whether it has ended or was cut at T."""
        return self.finished or len(self.token_ids) >= max_tokens

    def score(self, length_penalty: float) -> float:
        """Returns the score that ranks answers: log probability ÷ length^p, plus the user's scorer's reward."""
        return self.logprob / max(1, len(self.token_ids)) ** length_penalty + self.reward


@dataclass(frozen=True)
class AnswerForm:
    """How a vote reads a text's final answer. It names one of the built-in readers, never code."""

    kind: Literal["number", "latex", "quantity", "program", "meaning"] = "number"
    stub: str = ""  # a program's imports, helpers and the head of its function
    function: str = ""

    @property
    def by_meaning(self) -> bool:
        """Whether the judge groups the answers, rather than a reader of numbers, formulas or programs."""
        return self.kind == "meaning"


@dataclass(frozen=True)
class Forks:
    """The endings that were sampled from before and after the sentences of a run's answer."""

    sentences: tuple[str, ...]  # they join to the answer's text
    form: AnswerForm
    endings: tuple[Ending, ...] = ()
    tokens: int = 0  # generated for them


@dataclass(frozen=True)
class Served:
    """What the server that ran the model could do. Its address is never recorded."""

    kind: str  # "llama.cpp", "vLLM", "SGLang" or "chat"
    # Whether it can continue a given text. If it can, token entropies are lower bounds. If it cannot, they are unknown
    # and are recorded as 0, as is any log probability that the server did not give.
    continues: bool
    tempered: bool = False  # its log probabilities are the raw model's only at temperature 1
    counts_tokens: bool = True
    one_temperature: bool = False  # it always uses its own temperature, so a "greedy" answer is really a sample
    greedy_varies: bool = False  # it takes a temperature, but its answers at 0 differed, so it may ignore that


@dataclass(frozen=True)
class Origin:
    """Where a branch left the run that it was made from."""

    step: int  # counted from 0
    description: str


@dataclass(frozen=True, kw_only=True)
class Trace:
    """A run, finished or not."""

    model: str
    dtype: str | None = None  # the model's, when the run began
    served: Served | None = None
    prompt: str  # the user's last message
    earlier: tuple[Message, ...] = ()  # the turns before it; the system prompt is a setting
    prompt_token_ids: Tokens
    settings: Settings
    answer_form: AnswerForm = AnswerForm()  # for a decoder that votes
    status: Literal["unfinished", "finished"] = "unfinished"
    steps: tuple[Step, ...] = ()
    answer: Beam | None = None
    final_beams: tuple[Beam, ...] = ()
    branches: tuple[Trace, ...] = ()  # whole runs that went on from an edit of this one
    origin: Origin | None = None  # set on a branch
    forks: Forks | None = None

    @property
    def decoder(self) -> str:
        return self.settings.decoder

    @property
    def chat(self) -> Chat:
        return Chat(self.prompt, self.earlier, self.settings.system, self.settings.think)

    @property
    def cost(self) -> Cost:
        return sum((step.cost for step in self.steps), Cost())

    def __repr__(self) -> str:
        return f"<Trace: {self.decoder} on {self.model}, {len(self.steps)} steps, {self.status}>"
