"""What a response votes for."""

from semie.answers.conclusion import conclusion
from semie.answers.numeric import extract_number
from semie.answers.program import program_from
from semie.answers.quantity import boxed_quantity
from semie.answers.response import answering_part
from semie.answers.symbolic import final_expression, normal_form
from semie.trace import AnswerForm


def ballot(form: AnswerForm, response: str) -> str | None:
    """Equal for equal final answers; None if there is none. A vote by meaning needs a judge, and is not read here."""
    response = answering_part(response)
    match form.kind:
        case "number":
            return extract_number(response)
        case "words":
            return conclusion(response) or None
        case "latex":
            return normal_form(final_expression(response))
        case "quantity":
            # Three significant figures, since the same answer is rarely rounded the same way twice.
            return None if (quantity := boxed_quantity(response)) is None else f"{quantity + 0.0:.3g}"
        case "program":
            return program_from(response, form.stub, form.function)
    raise ValueError(f"no ballot of the kind {form.kind}")
