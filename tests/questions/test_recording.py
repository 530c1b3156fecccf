from semie.answers.grader import grade
from semie.explain.case import labels_of, regrouped, rejudged
from semie.explain.evidence import every_pair, recorded_models, scores_in
from semie.models import Models
from semie.questions.recording import FOLDER, QUESTIONS, SETS, load_recording
from semie.tables import TableFile
from semie.tables.questions import read_questions


def test_the_recording_answers_the_shipped_questions_and_is_graded_by_todays_rule(models):
    asked = [(row.question, row.gold) for row in read_questions(TableFile(str(FOLDER / QUESTIONS)))]
    questions = [one.question for one in load_recording().judged]
    assert [(question.text, question.gold) for question in questions] == asked
    assert [q.grade for q in questions[::4]] == [grade(q.answer, q.gold, q.text, models.read) for q in questions[::4]]


def test_each_stored_step_belongs_to_its_samples():
    recording = load_recording()
    for one in recording.judged:
        step = one.case.step
        assert [candidate.text for candidate in step.candidates] == [sample.text for sample in one.case.samples]
        assert step.samples == len(one.question.samples) == recording.origin["settings"]["samples"] + 1
        assert regrouped(one.case, labels_of(step)).step == step


def test_the_recorded_scores_are_todays_and_give_the_recorded_clusters_with_no_model(models):
    cases = [one.case for name in SETS for one in load_recording(name).judged]
    for case in cases:
        judge = Models().judge(case.settings, recorded_models(scores_in(case)))
        assert labels_of(rejudged(case, case.settings, judge).step) == labels_of(case.step)
        assert len(case.step.verdicts) == len(every_pair(case.samples)) and len(case.step.map) == len(case.samples)
    for case in cases[::12]:
        assert labels_of(rejudged(case, case.settings, models.judge(case.settings)).step) == labels_of(case.step)
