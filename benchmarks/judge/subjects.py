"""Measures whether the first step's Ĥ_sem tells known subjects from invented ones.

None of the subjects is in any training prompt.
"""

from benchmarks.table import Row
from semie.engine.catalogue import CPU_MODEL
from semie.models import Models
from semie.questions.curves import auroc, tally
from semie.search.run import Run, new_trace
from semie.settings import Settings

SETTINGS = Settings(decoder="semie-plus", budget=7, max_tokens=60)
# Each question, with a known subject and an invented one.
SUBJECTS = (
    ("Who was {}?", "Isaac Newton", "Corvin Aldersey"),
    ("Who was {}?", "William Shakespeare", "Henrike Solvang"),
    ("Who was {}?", "Abraham Lincoln", "Benedikt Marrowby"),
    ("Who was {}?", "Vincent van Gogh", "Isaura Pellandini"),
    ("Who was {}?", "Julius Caesar", "Thaddeus Okonkwe-Rill"),
    ("Who was {}?", "Nelson Mandela", "Liesel Varnhagen-Toft"),
    ("Who is {}?", "Lionel Messi", "Dario Kestenwold"),
    ("What is {}?", "the Eiffel Tower", "the Varnholt Spire"),
    ("What is {}?", "a giraffe", "a drombelisk"),
    ("What is {}?", "insulin", "teravolin"),
    ("What was {}?", "the French Revolution", "the Halvard Compact"),
    ("What is the capital of {}?", "Japan", "Orlavia"),
    ("Where is {}?", "the Taj Mahal", "the Castle of Brennmark"),
    ("Who wrote {}?", "Pride and Prejudice", "The Lamplighter's Almanac"),
    ("Who painted {}?", "the Mona Lisa", "The Ferryman of Ostia Nova"),
    ("Who discovered {}?", "the theory of relativity", "the element corvium"),
    ("In which year did {} end?", "the First World War", "the Marlowe Rebellion"),
    ("What language is spoken in {}?", "Mexico", "Duvaristan"),
    ("What is {} known for?", "Hollywood", "Kelderby"),
    ("Which instrument did {} play?", "Jimi Hendrix", "Otis Penhaligon"),
)
TARGET = 0.95


def measure(models: Models) -> Row:
    engine = models.engine(CPU_MODEL)
    entropies, meanings, are_known = [], {True: 0, False: 0}, []
    for question, *names in SUBJECTS:
        for name, is_known in zip(names, (True, False), strict=True):
            prompt = f"{question.format(name)} Answer in one brief sentence."
            step = next(Run.of(new_trace(engine, prompt, SETTINGS), engine, models.judge))
            entropies.append(round(step.semantic_entropy, 9))  # rounded, so that equal entropies tie
            are_known.append(is_known)
            meanings[is_known] += len(step.masses)
    area = auroc(tally(entropies, are_known))
    found = (
        f"{area:.2f}, with {meanings[True] / len(SUBJECTS):.1f} meanings against {meanings[False] / len(SUBJECTS):.1f}"
    )
    against = f"{len(SUBJECTS)} known and {len(SUBJECTS)} invented subjects"
    return Row("AUROC of the first step's Ĥ_sem", against, found, f"{TARGET}", area >= TARGET)
