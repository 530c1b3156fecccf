"""AUROC of the doubt by sentence on WikiBio (Manakul et al., 2023): python -m benchmarks.doubt FILE --out SCORES

FILE is not shipped. It has a passage a line, with its `answer`, that answer's `sentences` with human annotators'
`labels`, `samples` and `source`. The odd lines served for tuning, and the even ones are measured. The command resumes.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from semie.answers.sentences import sentences_of
from semie.engine.catalogue import ANSWER_NLI_MODEL
from semie.journal import journal
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.questions.curves import RESAMPLES, auroc, tally
from semie.questions.doubt import FLAG_FROM, sentences_checked
from semie.questions.one_question import question_of

Passage = dict[str, Any]
Doubts = list[tuple[str, float]]


def selfcheck(passage: Passage, models: Models) -> Doubts:
    """SelfCheckGPT's NLI method, with our model: each whole sample is a premise."""
    doubts = []
    for sentence in sentences_of(passage["answer"]):
        read = models.nli(ANSWER_NLI_MODEL).scores([(sample, sentence) for sample in passage["samples"]])
        ratios = [each.contradiction / (each.contradiction + each.entailment or 1) for each in read]
        doubts.append((sentence, float(np.mean(ratios))))
    return doubts


def ours(passage: Passage, models: Models, against: str) -> Doubts:
    """A sentence that we take to claim nothing has no doubt."""
    samples, source = (passage["samples"], "") if against == "samples" else ([], passage["source"])
    question = question_of([passage["answer"], *samples], None, None, source)
    checked = sentences_checked(question, WHOLE_ANSWERS, models.claim_reader(WHOLE_ANSWERS))
    return [(sentence.text, sentence.doubt or 0) for sentence in checked]


METHODS: dict[str, Callable[[Passage, Models], Doubts]] = {
    "selfcheck": selfcheck,
    "source": partial(ours, against="source"),
    "samples": partial(ours, against="samples"),
}


def is_accurate(sentence: str, passage: Passage) -> bool:
    """By the labelled sentence that is most like it, since our splitter is not the annotators'."""
    shared = [SequenceMatcher(None, sentence, each, False).find_longest_match().size for each in passage["sentences"]]
    return bool(passage["labels"][shared.index(max(shared))] == "accurate")


def figures(records: list[dict[str, Any]]) -> str:
    """The interval resamples whole passages, since a passage's sentences err together."""

    def area(chosen: Iterable[int]) -> float:
        doubts, accurate = zip(*(sentence for at in chosen for sentence in records[at]["sentences"]), strict=True)
        return auroc(tally(doubts, accurate))

    resamples = np.random.default_rng(0).integers(len(records), size=(RESAMPLES, len(records)))
    low, high = np.quantile([area(chosen) for chosen in resamples], [0.025, 0.975])
    sentences = [sentence for record in records for sentence in record["sentences"]]
    alarms, catches = ([doubt >= FLAG_FROM for doubt, accurate in sentences if accurate == kind] for kind in (1, 0))
    rates = f"{sum(alarms)} of {len(alarms)} | {catches.count(False)} of {len(catches)}"
    seconds = np.mean([record["seconds"] for record in records])
    return f"{len(sentences)} | {area(range(len(records))):.2f} ({low:.2f}–{high:.2f}) | {rates} | {seconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    args, models = parser.parse_args(), Models()
    passages = [json.loads(line) for line in args.file.read_bytes().splitlines()][1::2]
    models.nli(ANSWER_NLI_MODEL)
    models.embedder()
    print("| Method | Sentences | AUROC | False alarms | Misses | CPU seconds a passage |\n" + "| --- " * 6 + "|")
    with journal(args.out, "method") as file:
        for name, method in METHODS.items():
            done = [record for record in file.records if record["method"] == name]
            for passage in passages[len(done) :]:
                started = time.process_time()
                doubts = method(passage, models)
                seconds = time.process_time() - started
                scored = [(doubt, is_accurate(sentence, passage)) for sentence, doubt in doubts]
                done.append({"method": name, "seconds": seconds, "sentences": scored})
                file.append(done[-1:])
            print(f"| {name} | {figures(done)} |", flush=True)


if __name__ == "__main__":
    main()
