"""Cluster your own samples by meaning, and give their semantic entropy."""

import argparse
import json

from semie.cli.options import add_setting_flags, models_of, settings_of
from semie.debug.case import Case, case_of_samples, defaults_for, groups_of, labels_of
from semie.debug.samples import read_samples_file
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.search.clusters import cluster_letter
from semie.search.wording import count
from semie.settings import JUDGE_SETTINGS
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="one sample a line, or a table with a text column")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    add_setting_flags(parser, (*JUDGE_SETTINGS, "estimator", "alpha", "max_width", "seed"), WHOLE_ANSWERS)


def run(args: argparse.Namespace) -> None:
    rows = read_samples_file(args.file)
    settings, groups = settings_of(args, defaults_for(rows)), groups_of(rows)
    judge = models_of(args).judge(settings)
    documents = []
    for name, samples in groups.items():
        case = case_of_samples(samples, settings, judge)
        cluster_of = dict(zip(case.samples, labels_of(case.step), strict=True))
        documents.append(
            {
                "group": name,
                "clusters": [cluster_of[sample] for sample in samples],
                "semantic_entropy": case.step.semantic_entropy,
                "lexical_entropy": case.step.lexical_entropy,
                "branching_factor": case.step.branching_factor,
            }
        )
        if not args.json:
            _show(name, case)
    if args.json:
        print(json.dumps({"groups": documents}))


def _show(name: str, case: Case) -> None:
    step = case.step
    print(
        (f"{one_line(name)}: " if name else "")
        + f"{count(step.samples, 'sample')}, {count(len(step.masses), 'meaning')}, "
        f"Ĥ_sem {step.semantic_entropy:.4f} nats (lexical {step.lexical_entropy:.4f}), B_t {step.branching_factor}"
    )
    for c in sorted(step.candidates, key=lambda c: (c.cluster, -c.log_weight)):
        repeats = f" [×{c.count}]" if c.count > 1 else ""
        print(f"  {cluster_letter(c.cluster)} {step.masses[c.cluster]:4.0%}  {one_line(c.text.strip())}{repeats}")
