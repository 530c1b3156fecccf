"""The `llm` judge, which asks a language model whether two answers match."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from semie.answers.thinking import without_thinking
from semie.engine.base import Engine, Query
from semie.errors import SemieError
from semie.judges.base import Compared
from semie.judges.excerpts import excerpts, question_end
from semie.trace import Tokens, Verdict

# The prompt is worded as marking a student's answer, which small models handle better than comparing two answers.
# Asked whether two answers agree, they often reply with one of the answers.
_PROMPT = """\
Question: {question}
Correct answer: {first}
Student's answer: {second}

Does the student's answer match the correct answer? Reply with Yes or No."""
_VERDICT = re.compile(r"[\W_]*(?:(?:answer|reply|verdict)\W+)?(yes|no)\b(?! or\b|/)", re.IGNORECASE)
_REPLY_WORDS = 12  # a reply is cut off after this many words, not counting its thinking
_REPLY_TOKENS = 24  # the least room that a prompt must leave
_THINKING_TOKENS = 1024
_PAIRS_AT_ONCE = 16


@dataclass(frozen=True)
class ByLanguageModel:
    """Merges a pair if the model's reply opens with yes. A reply with neither yes nor no leaves the pair apart."""

    engine: Engine

    def __call__(self, pairs: Sequence[Compared]) -> list[Verdict]:
        verdicts = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            batch = pairs[start : start + _PAIRS_AT_ONCE]
            shown = [self._cut_to_fit(pair) for pair in batch]
            for pair, seen, reply in zip(batch, shown, self._replies(list(map(self._prompt, shown))), strict=True):
                said = _VERDICT.match(without_thinking(reply))
                same, reason = (said[1].lower() == "yes", "llm") if said else (False, "unreadable")
                texts = seen.texts if seen != pair else None
                verdicts.append(Verdict(same, reason, texts=texts, cut=seen != pair, reply=reply))
        return verdicts

    def _prompt(self, pair: Compared) -> Tokens:
        return self.engine.encode(_PROMPT.format(**pair._asdict() | {"question": pair.question or "(not given)"}))

    def _cut_to_fit(self, pair: Compared) -> Compared:
        """Returns the pair, shortened if its prompt would leave no room for a reply in the model's context."""
        if self._has_room(self._prompt(pair), _REPLY_TOKENS):
            return pair
        short = Compared(*excerpts(*pair), question_end(pair.question))
        if not self._has_room(self._prompt(short), _REPLY_TOKENS):
            raise SemieError(f"{self.engine.name} reads only {self.engine.context_length} tokens: too few to judge.")
        return short

    def _has_room(self, prompt: Tokens, more: int) -> bool:
        return self.engine.context_length is None or len(prompt) + more <= self.engine.context_length

    def _replies(self, prompts: Sequence[Tokens]) -> list[str]:
        """Returns the model's reply to each prompt. Decoding is greedy, so that a pair always gets the same reply."""
        session = self.engine.open()
        replies: list[Tokens] = [() for _ in prompts]
        openings = list(map(self.engine.opening, prompts))  # the chat template may have opened a thinking tag
        going = list(range(len(prompts)))
        while going:
            asked, going = going, []
            queries = [
                Query(prompts[at], replies[at], top=1, span=range(_THINKING_TOKENS), may_stop=True) for at in asked
            ]
            for place, following in zip(asked, session.ask(queries), strict=True):
                if (token := following.top[0][0]) not in self.engine.end_ids:
                    replies[place] += (token,)
                    if self._goes_on(prompts[place], openings[place], replies[place]):
                        going.append(place)
        return [(opening + self.engine.decode(reply)).strip() for opening, reply in zip(openings, replies, strict=True)]

    def _goes_on(self, prompt: Tokens, opening: str, reply: Tokens) -> bool:
        """Returns whether to generate more: the reply has not yet said enough for a verdict, and there is room."""
        said = without_thinking(opening + self.engine.decode(reply))
        has_spoken = len(said.split()) >= _REPLY_WORDS or len(said) > 8 * _REPLY_WORDS or re.search(r"\w[.!]", said)
        return not has_spoken and len(reply) < _THINKING_TOKENS and self._has_room(prompt, len(reply) + 1)
