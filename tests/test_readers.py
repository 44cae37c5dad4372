import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgelab.answers import extract_answer
from judgelab.methods.judge import parse_verdict
from judgelab.numerals import find_numerals, format_number
from judgelab.thinking import split_thinking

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
    # JSON
    ('{"reasoning": "6 boxes of 7, less 2.", "answer": "40"}', "40"),
    ('{"answer": 40, "reasoning": "At first the answer is 42."}', "40"),
    ('```json\n{\n  "Final_Answer": -1.5e2,\n  "confidence": 0.9\n}\n```', "-150"),
    ('{"answer": 40, "steps": [{"result": 42}]}', "40"),
    ("{'steps': ['6 * 7 = 42'], 'answer': '$1,250'}", "1250"),
    ('{"answer": 1,250}', "1250"),
    (r'{"answer": "\u20ac40"}', "40"),
    (r'{"answer": "\frac{3}{4}"}', "3/4"),
    (r'{"answer": "\\boxed{\\frac{3}{4}}"}', "3/4"),
    ('{"answer": "6 * 7 = 42. So she keeps 40."}', "40"),
    ('{"answer": 42}\nNo, I forgot 2. Final answer: 40', "40"),
    ('{"reasoning": "6 boxes of 7.", "answer": null}', None),
    ('{"reasoning": "6 boxes of 7.", "answer": [4, 2]}', None),
    ('{"reasoning": "6 boxes of 7.", "answer": 4', None),
    ('{"reasoning": "6 boxes of 7.", "answer": "4', None),
    ('{"reasoning": "6 boxes of 7 are 42, less', None),
    ('{"steps": [{"step": 1, "result": 42}], "fin', None),
    # Thinking
    ("<think>Maybe the answer is 36. No.</think> She has **42** pens.", "42"),
    ("Maybe the answer is 36. No.</think> She has 42 pens.", "42"),
    ("<think>Maybe the answer is 36. No,", None),
    ("<think>The answer is 36.</think>", None),
    ('<think>{"answer": 36}</think>42', "42"),
    # Operands
    ("25 old pens plus 5 new plus 1 spare, which equals 31 pens.", "31"),
    ("She has 25 old pens and 5 new ones, totaling 30 pens in 2 jars.", "30"),
    ("Adding 5 to 25 gives 30.", "30"),
    ("She had 25 pens and bought 5, ending the day with 30.", "30"),
    ("6 boxes of 7, less 2, leaves 40.", "40"),
    ("6 boxes of 7 pens make 42 pens.", "42"),
    ("Final answer: 6 boxes of 8 and a spare, so 49", "49"),
    ("Final answer: 30 pens: 25 old and 5 new", "30"),
    ("10 less than 30 is 20.", "20"),
    ("So she must add 5 more cups to reach 12.", "5"),
    ("She got 40+5 pens, or 45 pens.", "45"),
    ("If she buys 3 packs, she pays $12.", "12"),
    ("She needs 3 boxes because 3 * 12 = 36.", "3"),
    ("Multiply by 100 to write it as a percentage: 0.3 * 100 = 30%", "30"),
    ("She has 18 left because she gives 2 away.", "18"),
    ("Final answer: 12 = 3 * 4", "12"),
    ("Final answer: 1 / 3 = 0.333..., which rounds to 0.33", "0.33"),
    ("Final answer: $3/hour", "3"),
    ("Final answer: 3 times a day", "3"),
    ("Final answer: +4", "4"),
    ("In 3 days she has *18* eggs.", "18"),
    ("Her pens:\n- 18 in all", "18"),
    ("She had 30 pens, sold 25 and lost 5.", None),
    ("The total is the sum of 25 and 5.", None),
    ("Final answer: 3 + 4 for 2 days", None),
    ("3 * 4 = 12, and 12 + 5", None),
    ("First 3 * 4 = 12.\nThen 12 *", None),
    ("The answer is not 36.", None),
    ("3 * 7 = 21. The answer is twenty-one.", None),
    (r"3 * 4 = 12, so \boxed{1", None),
    # Whole numbers
    ("She buys 3 100-page books.", "3"),
    ("Final answer: 5m", "5"),
    ("Final answer: Rs.500", "500"),
    (r"\boxed{90^\circ}", "90"),
    (r"\boxed{24 \text{ cm}^2}", "24"),
    ("Final answer: 150 minutes, or 2 hours and 30 minutes", "150"),
    ("Final answer: 2.5 or 5/2", "5/2"),
    ("Final answer: 1e999999999", None),
    # A question that the model made up
    ("#### 42\n\nQuestion: Bo has 5 and finds 3. How many now?\n5 + 3 = 8\n#### 8", "42"),
    ("So she has 42.\n\nQ: Bo has 5 and finds 3. How many now?\nA: 8", "42"),
    ("Final answer: 42\n**Problem 2:** Bo has 5 and finds 3.", "42"),
    ("#### 42\nBo has 5 and finds 3. Count them.\n#### 8", None),
    ("Final answer: 42\nBo has 5 and finds 3. How many now?\nFinal answer: 8", None),
    ("Q: What is 5 + 3?\nA: 8\nQ: What is 6 * 7?\nA: 42", None),
    ("Price = 6\nQuestion: what do 7 cost?\nFinal answer: 42", "42"),
    ("#### 42\nWait, how many were lost? Two.\n#### 40", "40"),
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


PIECES = [*"0123 ,./-$*(){}\n=e^½²٣'\"k", "####", "\\boxed", "\\frac", "answer is", '"answer":']


@given(st.lists(st.sampled_from(PIECES)))
def test_no_text_makes_the_reader_fail(pieces):
    assert isinstance(extract_answer("".join(pieces)), Fraction | None)


ANNOUNCEMENTS = st.sampled_from(
    [
        "Final answer: @",
        "The answer is **@**.",
        r"So it is $\boxed{@}$.",
        "<answer>@</answer>",
        '{"reasoning": "6 boxes of 7.", "answer": "@"}',
        "Therefore, she is left with @.",
    ]
)


def announced(ending, said):
    return extract_answer("First, 3 * 4 = 12.\n" + ending.replace("@", said))


@pytest.mark.parametrize(
    "mark", [",", " ", "\u00a0", "\u202f", "'", "_", "{,}", r"\,", r",\!", "."]
)
@given(number=st.integers(10**6, 10**12), ending=ANNOUNCEMENTS)
def test_thousands_are_read_however_they_are_grouped(mark, number, ending):
    assert announced(ending, f"{number:,}".replace(",", mark)) == number


@pytest.mark.parametrize(
    ("spelling", "value"),
    [
        ("{a}.{b}e-{c}", lambda a, b, c: Fraction(f"{a}.{b}") / 10**c),
        ("{a}E+{c}", lambda a, b, c: a * 10**c),
        (r"{a}.{b} \times 10^{{{c}}}", lambda a, b, c: Fraction(f"{a}.{b}") * 10**c),
        (r"{a}\cdot10^{{-{b}}}", lambda a, b, c: Fraction(a, 10**b)),
        ("{a} x 10^{b}", lambda a, b, c: a * 10**b),
        ("{a}×10⁻¹²", lambda a, b, c: Fraction(a, 10**12)),
        ("{a},{b} kg", lambda a, b, c: Fraction(f"{a}.{b}")),
        ("0,{b}{c}", lambda a, b, c: Fraction(f"0.{b}{c}")),
        ("{a}.500,{b} €", lambda a, b, c: Fraction(f"{a}500.{b}")),
        ("₹{a},{b},000", lambda a, b, c: a * 10**5 + b * 1000),
        ("-₹{a}", lambda a, b, c: -a),
        ("{a}½", lambda a, b, c: a + Fraction(1, 2)),
        ("{a} ¾ cups", lambda a, b, c: a + Fraction(3, 4)),
        ("{a} and {c}/{b}", lambda a, b, c: a + Fraction(c, b)),
        (r"-{a}\frac{{{c}}}{{{b}}}", lambda a, b, c: -a - Fraction(c, b)),
        ("${a}k", lambda a, b, c: a * 1000),
        ("${a}.{b}M", lambda a, b, c: Fraction(f"{a}.{b}") * 10**6),
        ("{a} hundred thousand", lambda a, b, c: a * 10**5),
        ("{a} Million", lambda a, b, c: a * 10**6),
        ("{a} lakh", lambda a, b, c: a * 10**5),
    ],
)
@given(a=st.integers(1, 99), b=st.integers(10, 99), c=st.integers(1, 9), ending=ANNOUNCEMENTS)
def test_a_number_is_read_to_its_end(spelling, value, a, b, c, ending):
    assert announced(ending, spelling.format(a=a, b=b, c=c)) == value(a, b, c)


UNCLEAR = r"""
    A:B | A/B/2024 | A.B.7 | A,B,7 | A.B... | A.\overline{B} | A\pi | Aπ | A\sqrt{B} | √A | Ax | Ak
    | A² | A^B | A^{B} | A**B | A squared | A to the power of B | A fifths | A and a half
    | A point B | A over B | A hours B minutes | A feet and B inches | A million B thousand
    | A-B | A to B | A or B | between A and B | A(B) | A% of B | \frac{A}{x} | \frac{x}{A}
    | \frac{A+1}{B} | \frac{\sqrt{A}}{B} | \binom{A}{B} | x + A | A - x | AxB | A -B
"""


@pytest.mark.parametrize("form", [form.strip() for form in UNCLEAR.split("|")])
@given(a=st.integers(1, 49), b=st.integers(50, 99), ending=ANNOUNCEMENTS)
def test_a_part_of_a_value_is_never_the_answer(form, a, b, ending):
    assert announced(ending, form.replace("A", str(a)).replace("B", str(b))) is None


@st.composite
def calculations(draw):
    """An expression in signs or words, and a result that is none of its operands."""
    dress = draw(st.sampled_from(["{}", "${}", "{} pens", "{} old pens", "{}%", "{}.5"]))
    operands = draw(st.lists(st.integers(1, 99), min_size=2, max_size=4))
    signs = ["+", "-", "*", "/", "×", "x", r"\times", "plus", "minus", "times", "divided by"]
    text = dress.format(operands[0])
    for operand in operands[1:]:
        text += f" {draw(st.sampled_from(signs))} {dress.format(operand)}"
    return text, draw(st.integers(100, 999))


OPENINGS = st.sampled_from(["", "She has ", "So the total is ", "Final answer: ", "The answer is "])
LINKS = [" =", " is", " makes", " gives us", ", or", ", so", ", which equals", ", which is"]
LINKS += [", totaling", ", resulting in", ", for a total of", " comes to", ", leaving her with"]


@pytest.mark.parametrize("link", LINKS)
@given(calculation=calculations(), opening=OPENINGS, tail=st.sampled_from([".", " in 3 days."]))
def test_a_calculation_gives_its_result(link, calculation, opening, tail):
    expression, result = calculation
    assert extract_answer(f"{opening}{expression}{link} {result}{tail}") == result


@given(calculations(), OPENINGS, st.sampled_from([" ends up at", ", and voila,", " nets", " ~"]))
def test_unknown_words_never_make_an_operand_the_answer(calculation, opening, link):
    expression, result = calculation
    assert extract_answer(f"{opening}{expression}{link} {result}.") in (result, None)


@given(calculations(), OPENINGS, st.sampled_from(["", ".", " =", " +", " in 3 days."]))
def test_a_calculation_left_undone_has_no_answer(calculation, opening, tail):
    assert extract_answer(f"2 * 3 = 6.\n{opening}{calculation[0]}{tail}") is None


@given(st.sampled_from(ANSWERS), st.sampled_from(ANSWERS), st.sampled_from(["<think>", ""]))
def test_thinking_never_changes_the_answer(thought, said, opening):
    draft = thought[0].replace("<think>", "").replace("</think>", "")
    assert extract_answer(f"{opening}{draft}</think>{said[0]}") == extract_answer(said[0])
    assert extract_answer(f"<think>{draft}") is None


@pytest.mark.parametrize(
    ("text", "thinking", "rest"),
    [
        (" no tag\n", "", " no tag\n"),
        ("<think>\n\n</think>\n\nA", "", "A"),
        ("<think>a</think>b<THINK>c", "a\nc", "b"),
        ("<think>a <think> b</think>c", "a\nb", "c"),
        ("a</think>b</think>c", "a\nb", "c"),
        ("<thinking>a</thinking>b", "a", "b"),
    ],
)
def test_split_thinking(text, thinking, rest):
    assert split_thinking(text) == (thinking, rest)


def test_find_numerals_leaves_out_what_is_unclear():
    assert find_numerals("10-3 at 4:30, 2e3") == [(10, 0, 2), (3, 3, 4), (2000, 14, 17)]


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
