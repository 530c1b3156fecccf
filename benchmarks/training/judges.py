"""Trains one of the judge's adapters again: python -m benchmarks.training.judges ADAPTER --work DIR

Afterwards, run python -m benchmarks.training.weights. The adapters `answers` and `multilingual` also grade, and need
--evouna, the file that python -m benchmarks.judge --help describes.
"""

import argparse
import math
import random
import shutil
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from benchmarks.training import labelled
from benchmarks.training.labelled import Graded, Labelled
from benchmarks.training.lora import CONFLICT, NO, OTHER, YES, Example, train
from semie.answers.grader import for_the_model
from semie.engine.catalogue import ADAPTERS
from semie.judges.base import Compared
from semie.judges.meaning import earlier_sentences
from semie.judges.reader import Kind, Reader, for_grading
from semie.judges.views import read
from semie.judges.whole_answers import marked_parts
from semie.models import Models

Mix = list[tuple[list[Example], int]]  # each source's examples, and how many of them an epoch draws


def compared(pair: Labelled) -> Compared:
    """Returns the two texts of a pair as the default judge would compare them."""
    first, second = (read(sample, "answer" if pair.kind == "answers" else "sentence") for sample in pair.samples)
    texts = Compared(first, second, pair.samples[0].question)
    return marked_parts(texts) if pair.kind == "answers" else texts


def comparing(pairs: Iterable[Labelled], *kinds: str) -> list[Example]:
    """Returns training examples for comparing two texts, from the training pairs of these kinds."""
    examples = []
    for pair in pairs:
        if pair.split == "train" and pair.kind in kinds and len(set((texts := compared(pair)).texts)) == 2:
            labels = YES if pair.same else {True: CONFLICT, False: OTHER, None: NO}[pair.conflict]
            examples.append(Example(*Reader(Models().nli, pair.kind).trained(texts).texts, labels))
    return list(dict.fromkeys(examples))


def histories(pairs: Iterable[Labelled], kind: Kind) -> list[Example]:
    """Returns training examples from the earlier sentences of two branches.

    Their labels say only whether those sentences conflict.
    """
    examples = []
    for pair in pairs:
        if pair.split == "train" and pair.same and (texts := earlier_sentences(*pair.samples)) and len(set(texts)) == 2:
            asked = Reader(Models().nli, kind).trained(Compared(*texts, pair.samples[0].question))
            examples.append(Example(*asked.texts, CONFLICT if pair.earlier_conflict else YES + OTHER))
    return list(dict.fromkeys(examples))


def grading(answers: Iterable[Graded]) -> list[Example]:
    """Returns training examples for grading a response against its golds."""
    return [
        Example(*for_grading(question, *for_the_model(response, golds, question)).texts, YES if right else NO)
        for split, question, response, golds, right in answers
        if split == "train"
    ]


def against_the_gold(answers: Iterable[Graded]) -> Iterator[Labelled]:
    """Turns graded responses with a single gold into pairs, which mean the same if the response is right."""
    for split, question, response, golds, right in answers:
        if len(golds) == 1 and golds != ["unanswerable"]:
            yield from labelled.pairs_of(
                [[response, *golds]] if right else [[response], golds], question, "answers", split, None
            )


def fragments_mix() -> Mix:
    """Returns the mix for the `fragments` adapter.

    It has whole sentences too, because a fragment may be one, and so are the earlier sentences of its branch.
    """
    drawn, written = list(labelled.drawn_steps()), list(labelled.near_misses())
    as_fragments = (pair._replace(kind="fragments") for pair in written if pair.kind == "sentences")
    return [
        (comparing(drawn, "fragments"), 5000),
        (comparing(labelled.look_alikes(), "fragments"), 400),
        (comparing(written, "fragments"), 3000),
        (comparing(as_fragments, "fragments"), 1200),
        (histories(drawn, "fragments"), 200),
    ]


def answers_mix(evouna: Path) -> Mix:
    drawn, trivia = list(labelled.drawn_steps()), list(labelled.evouna(evouna))
    return [
        (comparing(drawn, "sentences"), 3000),
        (comparing(drawn, "answers"), 1000),
        (histories(drawn, "sentences"), 130),
        (comparing(labelled.look_alikes(), "sentences", "answers"), 380),
        (comparing(labelled.near_misses(), "sentences"), 2400),
        (comparing(labelled.near_misses(), "answers"), 3000),
        (comparing(labelled.solutions(), "answers"), 100),
        (comparing(against_the_gold(trivia), "answers"), 1200),
        (grading(answer for answer in trivia if answer.right), 1300),
        (grading(answer for answer in trivia if not answer.right), 1400),
        (grading(labelled.written_grades()), 1700),
        (grading(labelled.graded_solutions()), 100),
    ]


def near_miss_mix(evouna: Path) -> Mix:
    """Returns the mix for the last round of `answers`.

    It is mostly the written examples, which cover the kinds of mistake that are rare in real runs.
    """
    drawn, trivia = list(labelled.drawn_steps()), list(labelled.evouna(evouna))
    return [
        (comparing(labelled.near_misses(), "answers"), 3000),
        (grading(labelled.written_grades()), 1700),
        (comparing(drawn, "sentences"), 700),
        (comparing(drawn, "answers"), 400),
        (comparing(against_the_gold(trivia), "answers"), 400),
        (grading(answer for answer in trivia if answer.right), 350),
        (grading(answer for answer in trivia if not answer.right), 450),
    ]


def multilingual_mix(evouna: Path) -> Mix:
    """Returns the mix for the `multilingual` adapter.

    It is mostly English, and the model transfers what it learns to its other languages.
    """
    foreign = comparing(labelled.look_alikes(foreign=True), "fragments", "sentences", "answers")
    return [(examples, drawn // 4) for examples, drawn in fragments_mix() + answers_mix(evouna)] + [
        (foreign, 2 * len(foreign))
    ]


def examples_for(mix: Mix, start: float, stop: float) -> list[Example]:
    """Returns the examples from epoch `start` to epoch `stop`, which may be fractions.

    Each epoch continues through each source from where the last one stopped.
    """
    draw, examples = random.Random(0), []
    streams = [(_endless(source, draw), drawn) for source, drawn in mix]
    for _ in range(math.ceil(stop)):
        epoch = [next(stream) for stream, drawn in streams for _ in range(drawn)]
        examples += draw.sample(epoch, len(epoch))
    return examples[int(start * len(epoch)) : int(stop * len(epoch))]


def _endless(examples: Sequence[Example], draw: random.Random) -> Iterator[Example]:
    while True:
        yield from draw.sample(examples, len(examples))


def rounds_of(adapter: str, evouna: Path) -> list[tuple[list[Example], float]]:
    """Returns the examples and the learning rate of each round.

    A round continues from the adapter of the one before.
    """
    if adapter == "fragments":
        mix = fragments_mix()
        return [(examples_for(mix, 0, 2), 1.2e-3), (examples_for(mix, 2, 3), 8e-4)]
    if adapter == "multilingual":
        return [(examples_for(multilingual_mix(evouna), 0, 1), 8e-4)]
    mix, last = answers_mix(evouna), near_miss_mix(evouna)
    return [(examples_for(mix, 0, 1), 8e-4), (examples_for(mix, 1, 1.7), 6e-4), (examples_for(last, 0, 1), 4e-4)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=("fragments", "answers", "multilingual"))
    parser.add_argument("--work", type=Path, required=True, metavar="DIR", help="keeps each round, to resume from")
    parser.add_argument("--evouna", type=Path, metavar="FILE")
    args = parser.parse_args()
    if args.adapter != "fragments" and not args.evouna:
        parser.error(f"the adapter {args.adapter} needs --evouna")
    args.work.mkdir(parents=True, exist_ok=True)
    last = None
    for number, (examples, rate) in enumerate(rounds_of(args.adapter, args.evouna), 1):
        if not (out := args.work / f"{args.adapter}-{number}.safetensors").exists():
            train(ADAPTERS[args.adapter], examples, out, rate, last)
        last = out
    shutil.copy(out, Path(str(files("semie.assets")), "judges", f"{args.adapter}.safetensors"))


if __name__ == "__main__":
    main()
