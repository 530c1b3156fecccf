"""What the browser is told of a run. The scripts' types are generated from these."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from semie.chat import Message
from semie.explain.warnings import StepWarning
from semie.forking.turns import Turns
from semie.settings import Settings
from semie.trace import Cost, Origin

Flow = tuple[int | None, float]  # a node, or None for the prompt, with its share of the weight that is in play


class Header(TypedDict):
    model: str
    dtype: str | None
    prompt: str
    earlier: tuple[Message, ...]
    settings: Settings
    label: str
    colour: str
    judged: bool  # a judge groups this decoder's rollouts
    taught: bool  # a user taught that judge
    extended: bool  # it is SEMIE with parts that the paper does not have
    caveat: str  # what the model's server could not tell
    scored: bool  # if not, every probability, score and token entropy is a stand-in
    origin: Origin | None


class DrawnCandidate(TypedDict):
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
    scorer: tuple[float, float] | None  # the user's scorer's number, and the share that it would have without them
    tokenEntropies: list[float]


class TreeNode(DrawnCandidate):
    step: int
    position: int
    parts: NotRequired[list[tuple[str, bool]]]  # the text in pieces, where any of it is thinking


class Cluster(TypedDict):
    letter: str
    weight: float
    kept: bool
    agreement: float  # the share of the run's samples that say this, whatever their probabilities


class StepFigures(TypedDict):
    headline: str
    meanings: bool  # a judge read this step's rollouts
    weighing: str
    derivation: list[tuple[str, str]]  # words, and their arithmetic
    clusters: list[Cluster]
    entropy: float | None
    lexical: float | None
    earlier: int  # answers of earlier steps, which count in both entropies
    tokenEntropy: float
    width: int
    narrowed: bool
    edit: str | None
    written: bool  # by the user


class DescribedStep(StepFigures):
    nodes: list[DrawnCandidate]


class Card(TypedDict):
    """A cluster as a node of the graph."""

    lead: int  # the member that speaks for it
    sources: list[Flow]


class Frame(StepFigures):
    nodes: list[TreeNode]
    cards: list[Card]  # the heaviest first
    passing: list[Flow]  # earlier answers, and beams that wait
    leader: int | None
    fork: bool
    spent: Cost
    warnings: list[StepWarning]


class FinalAnswer(TypedDict):
    node: int | None
    text: str
    telling: str  # the sentence that sets its group apart
    final: str | None
    cut: bool
    won: bool
    score: float
    ballot: str | None
    votes: float | None


class RunVerdict(TypedDict):
    sentence: str  # whether the samples agree
    caution: str  # what that does and does not show
    parting: int | None  # the step at which the meanings part most, if they do


class Conclusion(TypedDict):
    node: int | None
    text: str
    said: str  # without the thinking
    cut: bool
    rule: Literal["vote", "score"]
    why: str
    settled: bool  # the rule ended the run
    open: list[Flow]  # the beams that were left unfinished, where they carry weight
    answers: list[FinalAnswer]  # the best first
    verdict: RunVerdict
    turns: Turns | None


class NewFrames(TypedDict):
    first: int
    steps: list[Frame]
    answer: Conclusion | None


class AllFrames(NewFrames):
    header: Header
