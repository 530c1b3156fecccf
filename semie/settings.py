"""Every setting of a run, with its limits and its help. The CLI's flags and the page's form are built from this."""

import difflib
import numbers
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from semie.errors import SemieError

DECODERS = ("semie", "greedy", "best-of-n", "self-consistency", "beam", "eden", "semie-plus", "adaptive-consistency")
DEFAULT_JUDGE = "nli"
RULES = ("strict", "loose", "consistent")  # the plain entailment rules, which use no weights
VIEWS = ("sentence", "history", "full", "answer")
ESTIMATORS = ("weighted", "distinct", "frequency")
JUDGE_SETTINGS = ("judge", "judge_model", "rule", "view", "checks", "similarity", "threshold", "judge_weights")
CHAT_SETTINGS = ("system", "think")
OWN_CODE_SETTINGS = ("judge", "scorer", "width")  # each may name a user's function, as file.py:name
PAPERS_WIDTH = "paper"

# The settings for which a decoder may bring its own default, and the decoders that do.
_COMMON_DEFAULTS: dict[str, Any] = {
    "rollouts": 3,
    "unit": "tokens",
    "weights": "rollout",
    "pick": "score",
    "temperature": 1.0,
    "checks": "all",
}
DECODER_DEFAULTS: dict[str, dict[str, Any]] = {
    "self-consistency": {"pick": "vote"},
    "semie-plus": {
        "rollouts": None,
        "unit": "sentence",
        "weights": "carried",
        "pick": "vote",
        "temperature": 0.6,
        "checks": "sentences",
    },
    "adaptive-consistency": {"pick": "vote", "temperature": 0.6},
}
_DECODERS_OWN = object()  # stands for a default that depends on the decoder

MAX_TOKENS = 4096
MAX_PROMPT_CHARACTERS = 100_000
MAX_ROLLOUTS_PER_STEP = 512


@dataclass(frozen=True)
class Spec:
    """What a setting may be, and how to describe it."""

    label: str
    help: str
    kind: type
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


def _setting(default: Any, label: str, help: str, kind: type | None = None, **limits: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(label, help, kind or type(default), **limits)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of a run. Creating one fills in the decoder's defaults, and raises SemieError for a bad value."""

    decoder: str = _setting("semie", "Decoder", "SEMIE, our extension SEMIE+, or a baseline.", choices=DECODERS)
    budget: int = _setting(
        5,
        "Budget G",
        "The token budget, as a multiple of the length T. It is also the most branches, unless B_max is set.",
        bounds=(1, 32),
    )
    max_width: int | None = _setting(
        None,
        "Most branches B_max",
        "The most branches kept at once. If not set, it equals the budget G.",
        int,
        bounds=(1, 32),
    )
    rollouts: int | None = _setting(
        _DECODERS_OWN,
        "Samples m",
        "How many samples each branch draws at each step. "
        "If not set, SEMIE+ draws about G in all, and likelier branches get more.",
        int,
        bounds=(1, 64),
    )
    unit: str = _setting(
        _DECODERS_OWN,
        "Unit",
        "How long a sample is: a fixed number of tokens (the lookahead L), or one sentence.",
        str,
        choices=("tokens", "sentence"),
    )
    lookahead: int = _setting(5, "Lookahead L", "Tokens in each sample, if the unit is tokens.", bounds=(1, 4096))
    max_tokens: int = _setting(400, "Length T", "The most tokens in an answer.", bounds=(1, MAX_TOKENS))
    alpha: float = _setting(
        1.0,
        "Eagerness α",
        "Multiplies the number of branches. Values above 1 give more, and values below 1 fewer.",
        bounds=(0.001, 1e9),
    )
    width: str = _setting(
        PAPERS_WIDTH,
        "Width rule",
        "How SEMIE and SEMIE+ turn the entropy into a number of branches: "
        "by the paper's formula, or by your own f(weights, entropy).",
        choices=(PAPERS_WIDTH,),
    )
    temperature: float = _setting(
        _DECODERS_OWN,
        "Temperature",
        "Higher values give more varied samples. The probabilities that are shown are always those at temperature 1.",
        float,
        bounds=(0.01, 10),
    )
    seed: int = _setting(0, "Seed", "The same seed gives the same run.", bounds=(0, 2**53 - 1))
    weights: str = _setting(
        _DECODERS_OWN,
        "Weights",
        "What a sample weighs: the probability of its own tokens (rollout), of all tokens since the prompt (path), "
        "or a share of its branch's weight (carried).",
        str,
        choices=("rollout", "path", "carried"),
    )
    estimator: str = _setting(
        "weighted",
        "Estimator",
        "How a text that was drawn several times counts: "
        "its weight each time (weighted), its weight once (distinct), or 1 each time (frequency).",
        choices=ESTIMATORS,
    )
    pick: str = _setting(
        _DECODERS_OWN,
        "Pick",
        "Which answer wins: the one that the model rates likeliest (score), or the one whose meaning has the most "
        "weight (vote).",
        str,
        choices=("score", "vote"),
    )
    length_penalty: float = _setting(
        1.0, "Length penalty p", "Answers are ranked by log probability ÷ length^p.", bounds=(-10, 10)
    )
    cap: bool = _setting(
        False,
        "Keep to the budget",
        "Draw fewer samples where the run would otherwise generate more than budget G × length T tokens.",
    )
    # The other choices come from judges/registry.py, through `set_judge_choices`.
    judge: str = _setting(DEFAULT_JUDGE, "Judge", "Decides which samples mean the same.", choices=(DEFAULT_JUDGE,))
    judge_model: str | None = _setting(
        None,
        "Judge model",
        "The name of a model for the judge to use in place of its default. It must be of the same kind: "
        "entailment (NLI), embedding or language model.",
        str,
    )
    rule: str = _setting(
        "fitted",
        "Rule",
        "When two texts merge: if our trained judge says so (fitted), if each implies the other (strict), if one "
        "implies the other (loose), or if neither contradicts the other (consistent).",
        choices=("fitted", *RULES),
    )
    view: str = _setting(
        "sentence",
        "View",
        "How much the judge reads: the current sentence (sentence), also the earlier sentences in which two branches "
        "differ (history), all the text (full), or a whole answer with its question (answer).",
        choices=VIEWS,
    )
    checks: str = _setting(
        _DECODERS_OWN,
        "Checks",
        "The kind of text that the judge expects: parts of sentences (all, or literal, which is the same) or whole "
        "ones (sentences). "
        "With off, a plain NLI model decides alone, as in the paper.",
        str,
        choices=("all", "sentences", "literal", "off"),
    )
    similarity: float = _setting(0.85, "Similarity", "The cosine at which the embedding judge merges.", bounds=(-1, 1))
    threshold: float | None = _setting(
        None, "Threshold", "The P(same) above which the trained judge merges.", float, bounds=(0, 1)
    )
    judge_weights: str | None = _setting(
        None, "Judge's weights", "The contents of a file that holds a taught judge.", str
    )
    dtype: str | None = _setting(
        None,
        "Dtype",
        "The precision of the model's numbers. If not set, it is chosen for the device.",
        str,
        choices=("float32", "bfloat16", "float16"),
    )
    system: str | None = _setting(
        None,
        "System prompt",
        "An instruction that goes before the chat. If not set, the model uses its default one.",
        str,
    )
    think: str | None = _setting(
        None,
        "Thinking",
        "Whether the model thinks before it answers, for models that can turn this on and off.",
        str,
        choices=("on", "off"),
    )

    prefix: str | None = _setting(None, "Prefix", "The answer starts with this text, which counts toward T.", str)
    scorer: str | None = _setting(
        None,
        "Scorer",
        "Your own function f(question, text so far), to steer the search. The text's weight is multiplied by exp(f).",
        str,
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            default = _defaults_of(self.decoder)[name] if setting.default is _DECODERS_OWN else setting.default
            if value is _DECODERS_OWN:
                value = default
            object.__setattr__(self, name, None if value is None and default is None else _checked(name, value))
        if (self.rule, self.checks) == ("fitted", "off"):  # "off" removes our extensions, the trained judge included
            object.__setattr__(self, "rule", "loose")
        check_text(self.system or "", "The system prompt")
        check_text(self.prefix or "", "The prefix")
        if self.scorer is not None and not is_plugin(self.scorer):
            raise SemieError(f"The scorer must be given as file.py:name, not {self.scorer!r:.60}.")
        if self.rollouts and self.rollouts * self.width_limit > MAX_ROLLOUTS_PER_STEP:
            raise SemieError(
                f"Samples m × most branches B_max is {self.rollouts * self.width_limit}; "
                f"the limit is {MAX_ROLLOUTS_PER_STEP}."
            )

    def for_decoder(self, decoder: str, given: Collection[str] = ()) -> "Settings":
        """Returns these settings for another decoder, with that decoder's own defaults.

        A setting keeps its value if it differs from the old decoder's default, or if it is named in `given`.
        """
        old, new = _defaults_of(self.decoder), _defaults_of(decoder)
        own = {
            name: new[name]
            for name in new
            if getattr(self, name) == old[name] and (name not in given or old[name] is None)
        }
        return replace(self, decoder=decoder, **own)

    def with_judge(self, judge: str) -> "Settings":
        """Returns these settings with this judge. A change of judge clears the old judge's model and weights."""
        return self if judge == self.judge else replace(self, judge=judge, judge_model=None, judge_weights=None)

    @property
    def width_limit(self) -> int:
        """B_max, the most branches kept at once. It is G unless `max_width` is set."""
        return self.max_width or self.budget

    @property
    def votes_by_weight(self) -> bool:
        """Whether branches carry their weight into a vote, as in SEMIE+. Ended answers then use up none of B_max."""
        return (self.weights, self.pick) == ("carried", "vote")

    @property
    def own_code(self) -> dict[str, str]:
        """The settings that name a user's function, each with its file.py:name."""
        return {name: value for name in OWN_CODE_SETTINGS if is_plugin(value := getattr(self, name) or "")}

    @property
    def token_budget(self) -> int:
        """G·T, the number of tokens that a run may generate under `cap`."""
        return self.budget * self.max_tokens


SPECS: dict[str, Spec] = {setting.name: setting.metadata["spec"] for setting in fields(Settings)}


def set_judge_choices(names: Iterable[str]) -> None:
    """Sets the names that the `judge` setting accepts, and that the command line and the page offer.

    The registry of judges calls this, because it imports this module and so cannot be imported by it. Importing any
    part of `semie` loads the registry.
    """
    SPECS["judge"] = replace(SPECS["judge"], choices=tuple(names))


def settings_from(values: Mapping[str, Any]) -> Settings:
    """Returns settings from names and values that a user typed. An unknown name gets an error that suggests one."""
    for name in values.keys() - SPECS.keys():
        close = difflib.get_close_matches(name, SPECS, n=1)
        raise SemieError(f"There is no setting {name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
    return Settings(**values)


def is_plugin(reference: str) -> bool:
    """Returns whether `reference` has the form file.py:name."""
    return plugin_file(reference).endswith(".py")


def plugin_file(reference: str) -> str:
    """Returns the file part of file.py:name."""
    return reference.rpartition(":")[0]


def check_prompt(prompt: str) -> None:
    """Raises SemieError if the prompt is empty, too long or not valid Unicode."""
    if not isinstance(prompt, str) or not prompt.strip():
        raise SemieError("The prompt is empty. Type a question or an instruction.")
    check_text(prompt, "The prompt")


def check_text(text: str, name: str) -> None:
    """Raises SemieError if the text is too long or not valid Unicode. The message calls it `name`."""
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise SemieError(f"{name} has {len(text):,} characters; the limit is {MAX_PROMPT_CHARACTERS:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise SemieError(f"{name} is not valid Unicode at character {error.start + 1}.") from None


def _defaults_of(decoder: str) -> dict[str, Any]:
    return _COMMON_DEFAULTS | DECODER_DEFAULTS.get(decoder, {})


def _checked(name: str, value: Any) -> Any:
    """Returns the value in the setting's own type, or raises SemieError if the setting does not allow it."""
    spec = SPECS[name]
    given = "empty" if value is None else repr(value)[:60]
    if spec.bounds:
        low, high = spec.bounds
        in_range = isinstance(value, numbers.Real) and not isinstance(value, bool) and low <= value <= high  # type: ignore[operator]
        if not in_range or spec.kind(value) != value:
            number = "a whole number" if spec.kind is int else "a number"
            raise SemieError(f"{spec.label} ({name}) must be {number} from {low:,.16g} to {high:,.16g}, not {given}.")
        return spec.kind(value)
    if spec.choices == ("on", "off") and isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, spec.kind):
        raise SemieError(
            f"{spec.label} ({name}) must be {'true or false' if spec.kind is bool else 'text'}, not {given}."
        )
    if spec.choices and value not in spec.choices and not (name in OWN_CODE_SETTINGS and is_plugin(str(value))):
        if str(value).endswith(".json"):
            raise SemieError(
                "This setting does not take a taught judge's .json file. "
                "In the page, open the file under Clusters → Teach the judge. "
                "On the command line, give it as --judge."
            )
        files = {"judge": ", file.json or file.py:name", "width": " or file.py:name"}
        choices = ", ".join(spec.choices) + files.get(name, "")
        raise SemieError(f"{spec.label} must be one of {choices}, not {given}.")
    return value
