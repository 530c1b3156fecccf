from semie.answers.grader import grade
from semie.answers.sentences import sentences_of
from semie.decision.case import labels_of, regrouped, rejudged
from semie.decision.evidence import RecordedScorer, every_pair, scores_in
from semie.models import Models
from semie.questions.recording import FOLDER, QUESTIONS, load_recording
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


def test_todays_judge_gives_the_recorded_clusters_and_for_single_sentences_needs_no_model(models):
    # Samples of several sentences are compared claim by claim, which needs the models and seconds for each.
    cases = [one.case for one in load_recording().judged]
    short = [case for case in cases if all(len(sentences_of(sample.text)) <= 1 for sample in case.samples)]
    assert len(short) > len(cases) / 2
    for case in short + [case for case in cases if case not in short][::3]:
        recorded = RecordedScorer(scores_in(case.step))
        judge = Models().judge(case.settings, recorded) if case in short else models.judge(case.settings)
        assert labels_of(rejudged(case, case.settings, judge).step) == labels_of(case.step)
        assert len(case.step.verdicts) == len(every_pair(case.samples)) and len(case.step.map) == len(case.samples)
