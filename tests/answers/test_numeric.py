import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.answers.grader import grade
from semie.answers.numeric import extract_number


@pytest.mark.parametrize(
    ("response", "gold", "correct"),
    [
        ("The bill comes to $27.00.", "27", True),
        ("The house made $68,000 that year.", "68,000", True),
        ("#### 4\nNo, I slipped.\n#### 9", "9", True),
        ("That leaves 5 crates, and nothing more,", "5", True),
        ("By night it is -3 degrees.", "3", False),
        ("The answer is 45 minutes for the 3 laps.", "45", True),
        ("", "0", False),
        ("No idea.", "4", False),
        ("The answer is $3.4 million.", "3400000", True),
        ("The farm has 12 thousand hens.", "12000", True),
        ("A spider has eight legs.", "8", True),
        (r"\boxed{\frac{-3}{4}}", "-3/4", True),
        (r"\boxed{\frac14}", "0.25", True),
        ("## Final Answer\n**24** plums, in 2 bowls.", "24", True),
        ("<answer>24</answer>\nThat took 2 steps.", "24", True),
        ('{"answer": 24, "steps": 2}', "24", True),
        ("\\boxed{n = 24}\nCheck: 24 / 2 = 12", "24", True),
        (r"\boxed{\textbf{24}} plums in 2 bowls", "24", True),
        ("The answer is 24 or 30.", "24", False),
        ("So she has 24 or 30.", "30", False),
        ("The answer is 0.5 or 50%.", "0.5", True),
        ("Bo has 6 cups.\nStep 3: Work out the number of cups", "3", False),
        ("Bo has 6 cups.\n3. Work out the number of cups", "3", False),
        ("So 5 of the 9 are red.", "5", True),
    ],
)
def test_grading(response, gold, correct):
    assert grade(response, [gold], "", None).right is correct


@pytest.mark.parametrize(
    ("response", "number"),
    [
        ("It costs $1,250.50.", "1250.5"),
        (r"\boxed{1{,}000} in 2 days", "1000"),
        (r"so $\boxed{\$18}$ for 3 days", "18"),
        ("**Answer:** 12 pens in 3 boxes", "12"),
        ("The answer is **-$5** after 2 days", "-5"),
        ("The answer is 3 + 4 = 7 pens for 2 people.", "7"),
        ("The answer is 7. 3 + 5 = 8 was a slip.", "7"),
        ("Answer:\n1. Take the 6 pens.\n2. Add 3 to get 9.", "9"),
        ("#### 1. Add them\nThat makes 14.", "14"),
        ("4 * 3 = 12. So there are 12 pens in the 3 boxes.", "12"),
        ("5 * 4 = 20. After paying 20 dollars she has 30 left.", "30"),
        ("5 * 4 = 20. Half of that, less 5, is 5.", "5"),
        ("pages 10-12", "12"),
        ("It is −4.", "-4"),
        ("The area is 24 cm^2.", "24"),
        ("3/4", "0.75"),
        (r"\frac{2}{6}", "1/3"),
        ("2 1/2 cups", "2.5"),
        ("about .50", "0.5"),
        ("-0.0", "0"),
        ("1e3", "1000"),
        ("1,2,3", "3"),
        ("Wait...7", "7"),
        ("nothing", None),
    ],
)
def test_extraction(response, number):
    assert extract_number(response) == number


@pytest.mark.parametrize("loop", ["9", "1 = ", "answer is ", "1,000", "#", " ", "2/"])
def test_a_model_stuck_in_a_loop_is_read_quickly(loop):
    start = time.process_time()
    assert extract_number(loop * 5000 + "\nThe answer is 3") == "3"
    assert time.process_time() - start < 2


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"0123456789.,-/= $e\n", "####", "answer is", "\\boxed{"])).map("".join))
def test_the_canonical_form_reads_back_as_itself(response):
    number = extract_number(response)
    assert number is None or len(number) > 100 or extract_number(number) == number
