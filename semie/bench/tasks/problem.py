"""One question of a benchmark, with what its grader needs."""

from dataclasses import dataclass

STEP_BY_STEP = "Work it out briefly, step by step, and end with the answer."


@dataclass(frozen=True)
class Problem:
    """One benchmark problem. The model is given only `prompt`; the other fields are for grading."""

    id: str
    prompt: str
    answer: str  # the gold value; for code, the reference solution
    unit: str = ""  # science: the unit that `answer` is given in
    stub: str = ""  # code: imports, helpers and the head of the function to write
    function: str = ""  # code: the name of that function
    tests: str = ""  # code: statements that raise unless the function is right
    in_prose: bool = False  # some answers in its set are not numbers, so a model grades what patterns cannot

    @property
    def question(self) -> str:
        """The prompt without the step-by-step instruction that is added to it."""
        return self.prompt.removesuffix(STEP_BY_STEP).strip()
