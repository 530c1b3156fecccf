"""Answers and judges the shipped questions again: python -m semie.assets.record_questions [SET…]

Sampling resumes, so delete a set's samples.jsonl first to sample anew.
"""

import sys
from dataclasses import replace

from tqdm import tqdm

from semie import cli
from semie.engine.catalogue import GPU_MODEL
from semie.explain.evidence import embedding_map, fully_judged
from semie.models import Models
from semie.questions.judged import Judged, completed, judge_questions
from semie.questions.question import questions_of, settings_for
from semie.questions.recording import QUESTIONS, SAMPLES, SETS, save_recording
from semie.tables import TableFile
from semie.tables.samples import load_samples

FLAGS = {"paragraphs": ["--samples", "5", "--max-tokens", "160", "--instruction", "Answer in three or four sentences."]}


def record(name: str) -> None:
    """Samples the answers to one shipped set of questions, judges them, and saves the recording."""
    questions, samples = (str(SETS[name] / file) for file in (QUESTIONS, SAMPLES))
    if failure := cli.main(["ask", questions, "--out", samples, "--model", GPU_MODEL, *FLAGS.get(name, [])]):
        sys.exit(failure)
    rows = load_samples(TableFile(samples)).rows
    settings, models, judged = settings_for(rows), Models(), []
    judge = models.judge(settings)
    for question in tqdm(questions_of(rows), unit="question"):
        case = judge_questions([question], settings, judge)[0].case
        # With every pair's scores and the map's positions, the debugger needs no model.
        step = replace(fully_judged(case, judge, models.nli), map=embedding_map(case.samples, models.embedder()))
        judged.append(completed(Judged(question, replace(case, step=step)), models))
    save_recording(name, judged)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or SETS:
        record(chosen)
