"""Turns text that a user wrote into steps of a run: one per sentence, scored with the model's log probabilities."""

import itertools
from collections.abc import Sequence

from semie.answers.sentences import sentence_ends
from semie.engine.base import Engine
from semie.engine.text import piece
from semie.errors import SemieError
from semie.search.weights import WEIGHTS
from semie.settings import check_text
from semie.trace import Beam, Candidate, Cost, Edit, Step, Tokens, Trace
from semie.trace.state import State

_IMPOSSIBLE = -1e4  # replaces a log probability of −∞, since a trace holds only finite numbers


def tokens_after(engine: Engine, text: str) -> Tokens:
    """Tokenizes `text` as the continuation of an earlier text.

    Tokenizing it alone would be wrong, because many tokenizers add a space before the first word.
    """
    check_text(text, "The text")
    options = [(engine.tokenize(before), engine.tokenize(before + text)) for before in ("\n", "a", "")]
    tokens = next(whole[len(start) :] for start, whole in options if whole[: len(start)] == start)
    if not tokens or not engine.end_ids.isdisjoint(tokens):
        raise SemieError("The text is empty, or holds the model's own token for the end of a text.")
    return tokens


def by_sentence(engine: Engine, before: Tokens, tokens: Tokens) -> list[Tokens]:
    """Splits `tokens` into sentences, cutting after the token in which each ends. `before` is the tokens that precede.

    A piece with no letters or digits stays with the sentence before it.
    """
    pieces = [piece(engine.decode, (before + tokens[:at])[-32:], (token,)) for at, token in enumerate(tokens)]
    text, offsets = "".join(pieces), list(itertools.accumulate(map(len, pieces)))
    cuts = sorted({next(at + 1 for at, offset in enumerate(offsets) if offset >= end) for end in sentence_ends(text)})
    worded = [
        (a, b) for a, b in itertools.pairwise([0, *cuts, len(tokens)]) if any(map(str.isalnum, "".join(pieces[a:b])))
    ]
    return [tokens[a:b] for a, b in itertools.pairwise([0, *(start for start, _ in worded[1:]), len(tokens)])]


def written_steps(trace: Trace, parent: Beam, tokens: Tokens, engine: Engine, ends: bool = False) -> tuple[Step, ...]:
    """Returns the steps to append to `trace` so that the run continues from `parent` alone, with `tokens`.

    With `ends`, an end token is added, which makes the text a finished answer.
    """
    prompt, whole = trace.prompt_token_ids, parent.token_ids + tokens
    asked = [(whole[:at], whole[at]) for at in range(len(parent.token_ids), len(whole))]
    endings = sorted(engine.end_ids) if ends else []
    scored = engine.score(prompt, [*asked, *((whole, token) for token in endings)])
    sentences = by_sentence(engine, parent.token_ids, tokens)
    if endings:  # end with whichever end token the model finds likeliest
        last, token = max(zip(scored[len(asked) :], endings, strict=True))
        scored[len(asked) :], sentences[-1] = [last], (*sentences[-1], token)
    state, steps = State.replay(trace.steps), []
    for sentence in sentences:
        own, scored = scored[: len(sentence)], scored[len(sentence) :]
        steps.append(_step(trace, state, parent, sentence, own, engine))
        state = state.after(steps[-1])
        [parent] = state.final_beams
    return tuple(steps)


def _step(
    trace: Trace, state: State, parent: Beam, tokens: Tokens, scored: Sequence[tuple[float, float]], engine: Engine
) -> Step:
    logprobs, entropies = zip(*scored, strict=True)
    logprob, finished = max(sum(logprobs), _IMPOSSIBLE), tokens[-1] in engine.end_ids
    candidate = Candidate(
        id=state.next_id,
        parent=parent.id,
        token_ids=tokens,
        text=piece(engine.decode, parent.token_ids, tokens[:-1] if finished else tokens),
        logprob=logprob,
        log_weight=WEIGHTS[trace.settings.weights].log_weight(logprob, 1, parent, state),
        token_entropies=entropies,
        finished=finished,
        promoted=True,
        opening=engine.opening(trace.prompt_token_ids) if parent.id is None else "",
    )
    return Step(
        candidates=(candidate,),
        masses=(1.0,),
        semantic_entropy=0.0,
        lexical_entropy=0.0,
        token_entropy=entropies[0],
        branching_factor=1,
        max_width=trace.settings.width_limit,
        alpha=trace.settings.alpha,
        cost=Cost(computed_tokens=len(tokens)),
        edit=Edit("written by you", candidate.id, written=True),
    )
