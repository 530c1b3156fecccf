"""Scores a judge on labelled pairs, and makes labelled pairs from a user's corrections."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from semie.errors import SemieError
from semie.explain.case import Case, sample_of
from semie.explain.evidence import every_pair
from semie.judges.base import Judge, Sample, verdicts_on
from semie.tables.samples import SampleRow
from semie.trace import Verdict


@dataclass(frozen=True)
class LabelledPair:
    group: str
    samples: tuple[Sample, Sample]
    same: bool


@dataclass(frozen=True)
class JudgeScore:
    different_pairs: int
    same_pairs: int
    wrong_merges: int
    wrong_splits: int
    mistakes: tuple[tuple[LabelledPair, Verdict], ...]


def labelled_pairs(rows: Sequence[SampleRow]) -> list[LabelledPair]:
    """Returns one pair for each group of rows. A group must have two rows and one value of `same`."""
    groups: dict[str, list[SampleRow]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    pairs = []
    for name, members in groups.items():
        where = f"Line {members[0].line}: group {name!r:.60}"
        if len(members) != 2:
            raise SemieError(
                f"{where} has {len(members)} rows; a labelled pair is two rows with one `group`, "
                "or one row with `first` and `second`."
            )
        labels = {row.same for row in members if row.same is not None}
        if len(labels) != 1:
            raise SemieError(f"{where} needs one value, true or false, in the column `same`.")
        pairs.append(LabelledPair(name, (sample_of(members[0]), sample_of(members[1])), labels.pop()))
    return pairs


def score_judge(pairs: Sequence[LabelledPair], judge: Judge, batch_size: int = 16) -> JudgeScore:
    """Judges the pairs and returns the judge's mistakes.

    The default batch is about as large as a search's. A control judge gets one pair at a time, since its verdicts can
    depend on how many samples it is given.
    """
    size = 1 if pairs and judge.reading(pairs[0].samples[0]) is None else batch_size
    verdicts = []
    for start in range(0, len(pairs), size):
        verdicts += verdicts_on([pair.samples for pair in pairs[start : start + size]], judge)
    mistakes = tuple(
        (pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True) if pair.same != verdict.same
    )
    return JudgeScore(
        different_pairs=sum(not pair.same for pair in pairs),
        same_pairs=sum(pair.same for pair in pairs),
        wrong_merges=sum(verdict.same for _, verdict in mistakes),
        wrong_splits=sum(not verdict.same for _, verdict in mistakes),
        mistakes=mistakes,
    )


def corrections(judged: Case, corrected: Case) -> int:
    """Returns how many pairs the user put together and the judge apart, or the other way round."""
    before, after = ([candidate.cluster for candidate in case.step.candidates] for case in (judged, corrected))
    return sum((before[a] == before[b]) != (after[a] == after[b]) for a, b in every_pair(judged.samples))


def as_labelled(corrected: Case, name: str) -> list[LabelledPair]:
    """Returns every pair of the case, labelled by the user's clusters.

    It includes the pairs that the user left alone, since teaching a judge on corrections alone makes it worse.
    """
    samples, clusters = corrected.samples, [candidate.cluster for candidate in corrected.step.candidates]
    return [
        LabelledPair(f"{name}/{a}-{b}", (samples[a], samples[b]), clusters[a] == clusters[b])
        for a, b in every_pair(samples)
    ]


def pairs_to_jsonl(pairs: Sequence[LabelledPair]) -> str:
    rows = (
        {"group": pair.group, "question": s.question, "prefix": s.prefix, "text": s.text, "same": pair.same}
        for pair in pairs
        for s in pair.samples
    )
    return "".join(json.dumps(row) + "\n" for row in rows)
