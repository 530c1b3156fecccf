"""Lesson 6: a real model's recorded answers to questions that it can answer, and to some that it cannot."""

from typing import Any

from semie.app.shell.answer_view import answer_view
from semie.questions.recording import load_recording

# Picked from the recorded set, so that each shows a different case.
QUESTIONS = {
    "known": "What is the hardest natural mineral?",
    "invented": "Who composed the opera The Clockmaker of Ardenza?",
    "unsure": "Who composed the opera The Bartered Bride?",
    "mistaken": "Which river flows through Tbilisi?",
}
PARAGRAPHS = {
    "source": "I want to take the Skarnes ferry with my dog and my bicycle. What do I need to know?",
    "known": "Why do we have seasons?",
    "unknown": "Who was the painter Ilse Varnholt?",
}


def recorded_answers() -> dict[str, Any]:
    """Returns the meanings and entropies of the picked questions, and how often unanimous samples were right."""
    recording = load_recording()
    by_text = {judged.question.text: judged for judged in recording.judged}
    unanimous = [judged.question.correct for judged in recording.judged if len(judged.meanings) == 1]
    shown = {name: by_text[text] for name, text in QUESTIONS.items()}
    return {
        "model": recording.origin["model"],
        "asked": len(recording.judged),
        "unanimous": len(unanimous),
        "unanimous_and_right": unanimous.count(True),
        "questions": {
            name: {
                "text": judged.question.text,
                "samples": len(judged.question.samples),
                "correct": judged.question.correct,
                "lexical": judged.lexical_entropy,
                "semantic": judged.semantic_entropy,
                "meanings": [vars(meaning) for meaning in judged.meanings],
            }
            for name, judged in shown.items()
        },
    }


def recorded_paragraphs() -> dict[str, Any]:
    """Returns the picked paragraphs, each with the doubt in its sentences."""
    recording = load_recording("paragraphs")
    by_text = {judged.question.text: judged for judged in recording.judged}
    shown = {name: by_text[text] for name, text in PARAGRAPHS.items()}
    return {"model": recording.origin["model"]} | {name: answer_view(judged) for name, judged in shown.items()}
