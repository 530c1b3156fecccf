"""Answers and judges questions/questions.jsonl again: python -m semie.assets.record_questions

Sampling resumes, so delete questions/samples.jsonl first to sample anew.
"""

import sys
from dataclasses import replace

from tqdm import tqdm

from semie import cli
from semie.decision.evidence import embedding_map, fully_judged
from semie.engine.catalogue import GPU_MODEL
from semie.models import Models
from semie.questions.judged import Judged, judge_questions
from semie.questions.question import questions_of, settings_for
from semie.questions.recording import QUESTIONS, SAMPLES, save_recording
from semie.tables import TableFile
from semie.tables.samples import load_samples


def main() -> None:
    if failure := cli.main(["ask", str(QUESTIONS), "--out", str(SAMPLES), "--model", GPU_MODEL]):
        sys.exit(failure)
    rows = load_samples(TableFile(str(SAMPLES))).rows
    settings, models, judged = settings_for(rows), Models(), []
    judge, scorer = models.judge(settings), models.scorer(settings)
    for question in tqdm(questions_of(rows), unit="question"):
        case = judge_questions([question], settings, judge)[0].case
        # With every pair's scores and the map's positions, the debugger needs no model.
        step = replace(fully_judged(case, judge, scorer), map=embedding_map(case.samples, models.embedder()))
        judged.append(Judged(question.graded(models.read), replace(case, step=step)))
    save_recording(judged)


if __name__ == "__main__":
    main()
