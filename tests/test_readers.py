import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgelab.answers import extract_answer
from judgelab.methods.judge import parse_verdict
from judgelab.numerals import format_number

ANSWERS = [
    ("Final answer: 1,234,567", "1234567"),
    ("Final answer is $18.", "18"),
    ("The answer is €1,250.50.", "1250.5"),
    ("Final answer: 12 kg of flour", "12"),
    ("Final answer: 45km", "45"),
    ("Final answer: 25%", "25"),
    ("Final answer: -$5", "-5"),
    ("Final answer: $-5", "-5"),
    ("Final answer: −7 °C", "-7"),
    ("The answer is negative 3.", "-3"),
    ("Final answer: .5", "1/2"),
    ("Final answer: 3/4", "3/4"),
    ("Final answer: 2 1/2 hours", "5/2"),
    ("Final answer: $1.5 million", "1500000"),
    ("Final answer: five", "5"),
    ("The answer is five points.", "5"),
    ("Final answer: two hundred", None),
    ("Final answer: one half", None),
    ("Final answer: two-thirds", None),
    ("The answer is three and a half.", None),
    ("Final answer: 18\nThe answer is one I checked twice.", "18"),
    ("She has 3 bags. The final answer is unknown.", None),
    ("**Final Answer:** **42**", "42"),
    ("### Final Answer\n\n42 apples in 3 bags", "42"),
    ("Final answer:\n\\[\n\\boxed{42}\n\\]", "42"),
    (r"\boxed{\frac{3}{4}}", "3/4"),
    (r"\boxed{-\dfrac{1}{2}}", "-1/2"),
    (r"\boxed{1\frac{1}{2}}", "3/2"),
    (r"\boxed{\$1{,}200}", "1200"),
    (r"\boxed{12,\!000}", "12000"),
    (r"So it is $\boxed{18 \text{ dollars}}$ for 9 eggs.", "18"),
    (r"The area is 24 \text{cm}^2.", "24"),
    (r"\boxed{x = 7}", "7"),
    ("3 * 4 = <<3*4=12>>12\n#### 12", "12"),
    ("#### 72\nThat took 2 steps.", "72"),
    ("#### Step 1\nAdd 3 and 4.\n#### 2. Total\nShe has 7 pens.", "7"),
    ("The answer is 18. That took 3 steps.", "18"),
    ("Final answer: 18\n\nCheck: 18 / 2 = 9.", "18"),
    ("She makes **$18** a day. I checked it 2 times.", "18"),
    ("So she has 18 eggs. That took 3 steps.", "18"),
    ("Final answer: 10\nNo, wait.\nFinal answer: 14", "14"),
    ("To get the final answer, add 3 and 4. That makes 7.", "7"),
    ("Final answer: 3 + 4 = 7", "7"),
    ("The answer is 18, since 9 * 2 = 18 and 4 - 1 = 3.", "18"),
    ("Final answer: 18 (9 eggs at $2)", "18"),
    ("Final answer: <number> = $90", "90"),
    ("Final answer: After 3 days, Mr. Li has 18 eggs.", "18"),
    ("Therefore, he earns $50 in 2 weeks.", "50"),
    ("The total cost of the 4 tickets is $36.", "36"),
    ("He has 5 red and 6 blue, so 11 in all.", "11"),
    ("She buys 3 and sells 1, for a total of 2 pens in 4 days.", "2"),
    ("The share is 12 / 20 = 0.6 or 60%.", "60"),
    ("She has 10-3 = 7", "7"),
    ("She has 7 left. The answer is correct.", "7"),
    ("Final answer: 0", "0"),
    ("<answer>42</answer> after 3 tries", "42"),
    ("Final answer: 18\r\nDone in 2 steps.\r\n", "18"),
    ("", None),
    ("I cannot solve this.", None),
    ("Step 1: think.\nStep 2: give up.", None),
    ("He has 3. Final answer: it cannot be known.", None),
    ("Final answer: 5/0", None),
    ("Final answer: " + "9" * 5000, None),
]


@pytest.mark.parametrize(("text", "number"), ANSWERS, ids=lambda value: str(value)[:40])
def test_extract_answer(text, number):
    assert extract_answer(text) == (number and Fraction(number))


@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from(["{:,}", "{}", "**{:,}**", "{:,} dollars", "${}$", r"\({}\)"]),
    st.sampled_from(["#### {}", "Final answer: {}.", "The answer is {}. See step 2.", "A: {}"]),
)
def test_any_number_in_any_dress(number, dress, ending):
    text = "First, 3 * 4 = 12.\n" + ending.format(dress.format(number))
    assert extract_answer(text) == Fraction(number)


@given(st.lists(st.sampled_from([*"0123 ,./-$*(){}\n=", "####", "\\boxed", "\\frac", "answer is"])))
def test_no_text_makes_the_reader_fail(pieces):
    assert isinstance(extract_answer("".join(pieces)), Fraction | None)


@given(st.fractions())
def test_a_formatted_number_is_exact(number):
    assert Fraction(format_number(number)) == number


def test_reads_every_gsm8k_gold_answer(gsm8k):
    golds = [Fraction(row["answer"].split("####")[1].replace(",", "")) for row in gsm8k]
    assert len(golds) == 1319
    assert [extract_answer(row["answer"]) for row in gsm8k] == golds


def test_agrees_with_the_published_labels(gsm8k, shared):
    lines = (shared / "gsm8k" / "example_model_solutions.jsonl").read_bytes().splitlines()
    agreed = [
        (extract_answer(run["solution"]) == extract_answer(row["answer"])) == run["is_correct"]
        for row, line in zip(gsm8k, lines, strict=True)
        for run in json.loads(line).values()
        if isinstance(run, dict)
    ]
    assert agreed == [True] * 5276


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("<answer>correct</answer>", True),
        ("<ANSWER> **Correct**. </Answer>", True),
        ("<answer>The solution is correct.</answer>", True),
        ("I will use an <answer> tag. <answer>correct</answer>", True),
        ("<answer>wrong</answer> no: <answer>\ncorrect\n</answer>", True),
        ("<answer>wrong</answer>", False),
        ("<answer>Incorrect</answer>", False),
        ("<answer>not\ncorrect</answer>", False),
        ("<answer>the solution is not correct</answer>", False),
        ("", None),
        ("It is correct.", None),
        ("<answer>correct", None),
        ("<answer></answer>", None),
        ("<answer>correct/wrong</answer>", None),
        ("<answer>isn't correct</answer>", None),
        ("<answer>correct</answer> <answer>18</answer>", None),
    ],
)
def test_parse_verdict(text, verdict):
    assert parse_verdict(text) is verdict
