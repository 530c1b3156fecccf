"""The types of the data that is sent to the browser to draw a run. The scripts' types are generated from these."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from semie.chat import Message
from semie.explain.warnings import StepWarning
from semie.forking.turns import Turns
from semie.settings import Settings
from semie.trace import Cost, Origin

Flow = tuple[int | None, float]  # (node id, or None for the prompt; its share of the weight that the run has kept)


class Header(TypedDict):
    """What stays the same during a run: the model, the prompt and the settings."""

    model: str
    dtype: str | None
    prompt: str
    earlier: tuple[Message, ...]
    settings: Settings
    label: str
    colour: str
    judged: bool  # a judge groups this decoder's rollouts
    taught: bool  # the judge's weights were fitted to a user's labels
    extended: bool  # the decoder is SEMIE with options that the paper does not have
    caveat: str  # a note on what the model's server cannot report; empty for a local model
    scored: bool  # the model gave log probabilities; if not, probabilities, scores and token entropies are placeholders
    origin: Origin | None


class DrawnCandidate(TypedDict):
    """One candidate of a step, with what happened to it and why."""

    id: int
    place: int
    parent: int | None
    text: str
    count: int
    cluster: int
    fate: Literal["kept", "merged", "pruned"]
    why: str
    finished: bool
    probability: float
    share: float
    reading: str | None
    scorer: tuple[float, float] | None  # (the user's scorer's reward, the candidate's share without the scorer)
    tokenEntropies: list[float]


class TreeNode(DrawnCandidate):
    """A candidate with its place in the tree: its step, and the number of tokens from the prompt to its end."""

    step: int
    position: int
    parts: NotRequired[list[tuple[str, bool]]]  # (piece of the text, whether it is thinking); only if some piece is


class Cluster(TypedDict):
    letter: str
    weight: float
    kept: bool
    agreement: float  # the share of the samples that are in this cluster, ignoring their probabilities


class StepFigures(TypedDict):
    """The numbers and explanations that are shown for one step."""

    headline: str
    meanings: bool  # a judge grouped this step's rollouts by meaning
    weighing: str
    derivation: list[tuple[str, str]]  # (label, formula with this step's numbers) for each line of the working
    clusters: list[Cluster]
    entropy: float | None
    lexical: float | None
    earlier: int  # the number of answers that ended at earlier steps, which count in both entropies
    tokenEntropy: float
    width: int
    narrowed: bool
    edit: str | None
    written: bool  # the user wrote this step's text


class DescribedStep(StepFigures):
    """A step with its candidates, as the debugger shows it outside a tree."""

    nodes: list[DrawnCandidate]


class Card(TypedDict):
    """A cluster, drawn as a single node of the graph."""

    lead: int  # the id of the candidate that represents the cluster
    sources: list[Flow]


class Frame(StepFigures):
    """Everything that the browser needs to draw one step of a run."""

    nodes: list[TreeNode]
    cards: list[Card]  # the heaviest first
    passing: list[Flow]  # weight that bypasses this step: earlier answers, and beams that were not extended
    leader: int | None
    fork: bool
    spent: Cost
    warnings: list[StepWarning]


class FinalAnswer(TypedDict):
    """One of the texts that competed to be the run's answer."""

    node: int | None
    text: str
    telling: str  # the sentence that distinguishes its group of answers from the others
    final: str | None
    cut: bool
    won: bool
    score: float
    ballot: str | None
    votes: float | None


class RunVerdict(TypedDict):
    sentence: str  # says whether the samples agree
    caution: str  # says what the reader should not conclude from that
    parting: int | None  # the index of the step at which the meanings diverge most; None if they do not


class Conclusion(TypedDict):
    """How a finished run ended: its answer, why that won, and the answers that it beat."""

    node: int | None
    text: str
    said: str  # the text without its thinking
    cut: bool
    rule: Literal["vote", "score"]
    why: str
    settled: bool  # the answer rule stopped the run early
    open: list[Flow]  # the unfinished beams with their shares; empty unless weights are carried
    answers: list[FinalAnswer]  # the best first
    verdict: RunVerdict
    turns: Turns | None


class NewFrames(TypedDict):
    """The frames from index `first` on, and the conclusion if the run has finished."""

    first: int
    steps: list[Frame]
    answer: Conclusion | None


class AllFrames(NewFrames):
    header: Header
