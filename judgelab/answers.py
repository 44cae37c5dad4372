"""Read the final number of a solution, as models really write it."""

import re
from fractions import Fraction

from judgelab.numerals import Numeral, find_numerals, plain_text

# Each alternative demands what follows it, so that "#### Step 2" (a Markdown heading) and
# "to get the final answer, add 3" (prose) announce nothing.
_MARKER = re.compile(
    r"""(?<!\#)\#{4}(?=[ \t*$€£-]*\d[^\n]{0,25}$)(?![ \t*]*\d+[.)][ \t]+[^\W\d])
      | \\boxed\b | <answer> | (?-i:^A:)
      | \banswer(?:\ to\ (?:the|this)\ \w+)?[ *]*(?:is\b|would\ be\b)
      | (?:\bfinal\ |\bcorrect\ |(?:^|[.!]\ )[\ *\#>-]*)answer[ *]*(?:[:=]|$)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Not after "Mr." or "approx.", and only before a capital, so "12 oz. of milk" stays whole.
_SENTENCE_END = re.compile(r"\n|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)[.!?]\**\s+(?=[A-Z(])")
# A number after one of these sets the scene: "$50 in 2 weeks", "after 3 days, she has 18".
_SCENE = re.compile(
    r"\b(in|for|after|over|during|within|per|every|each|with|on|from|by|all|the|these|those"
    r"|than|out of|not|step|day|week)\s+[$€£]?$",
    re.IGNORECASE,
)
_EQUALS = re.compile(r"[=≈][\s*$€£]*$")
_IS = re.compile(r"\b(is|be)[\s*$€£]+$")
_OR = re.compile(r"\bor $")
_TURN = re.compile(r"\b(so|total of|leaving|making)\b")
_CONCLUSION = re.compile(r"\W*(so|therefore|thus|hence)\b", re.IGNORECASE)
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_WORD_VALUES = {word: Fraction(value) for value, word in enumerate(_WORDS.split())}
# "two hundred" is not 2, and "one half" is not 1. "Three quarters" may be coins, so it is unclear.
_GOES_ON = re.compile(
    r"\w+ (hundred|thousand|million|billion|dozen|point\b|over\b|and an? |out of |half|halves"
    r"|(third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth)s?\b)"
)
_PRONOUN = re.compile(r"one (i|we|you|that|which)\b")  # "the answer is one I checked"
_NO_NUMBER = re.compile(r"(unknown|undefined|unclear|impossible|indeterminate)\b")


def extract_answer(text: str) -> Fraction | None:
    """Return the final number that a solution states, or None when it states none.

    The last announced answer wins: `#### 18`, `\\boxed{18}`, "Final answer: 18", "the answer
    is 18". A number from "zero" to "twelve" may be a word. A longer one in words gives None,
    and so does "Final answer: it cannot be done" or "the answer is unknown".
    With no announcement, the answer is read from the closing sentences.

    Thousands separators, currency, units, signs, decimals, fractions, bold and LaTeX are
    understood. A percentage is read as written: "25%" is 25.
    """
    text = plain_text(text)
    for marker in reversed(list(_MARKER.finditer(text))):
        statement = _statement_after(marker, text)
        if numerals := find_numerals(statement):
            return _stated(statement, numerals)
        words = re.findall(r"[a-z]+", statement.lower())
        said = " ".join(words)
        if _NO_NUMBER.match(said):
            return None
        if words and words[0] in _WORD_VALUES and not _PRONOUN.match(said):
            return None if _GOES_ON.match(said) else _WORD_VALUES[words[0]]
        # "The answer is correct" and an empty box say nothing new, so look further back.
        if words and marker[0].lower().startswith("final") and marker[0].endswith(":"):
            return None
    return _unannounced(text)


def _statement_after(marker: re.Match[str], text: str) -> str:
    rest = text[marker.end() : marker.end() + 1000]
    if marker[0] == "\\boxed" and (box := re.match(r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}", rest)):
        return box[1]
    return _SENTENCE_END.split(rest.lstrip(" \t\n:*"))[0].split("</answer>")[0]


def _unannounced(text: str) -> Fraction | None:
    # The number of a list item or a step is never an answer.
    text = re.sub(r"(?im)^[ *#]*(step \d+\b|\d+[.)](?= +\S))", "", text)
    sentences = [s for s in _SENTENCE_END.split(text) if re.search(r"\d", s)][-2:]
    stating = [(s, numerals) for s in sentences if (numerals := find_numerals(s))]
    if not stating:
        return None
    last = stating[-1]
    # A remark may follow the answer: "So she has **18**. That took 3 steps."
    if "=" not in last[0] and not _concludes(*last) and _concludes(*stating[0]):
        return _stated(*stating[0])
    return _stated(*last)


def _concludes(sentence: str, numerals: list[Numeral]) -> bool:
    return bool(_bold(sentence, numerals) or (_CONCLUSION.match(sentence) and "=" not in sentence))


def _bold(sentence: str, numerals: list[Numeral]) -> list[Numeral]:
    spans = [range(*bold.span()) for bold in re.finditer(r"\*\*[^*]+\*\*", sentence)]
    return [numeral for numeral in numerals if any(numeral.start in span for span in spans)]


def _follows(words: re.Pattern[str], sentence: str, numeral: Numeral) -> bool:
    return words.search(sentence, max(0, numeral.start - 20), numeral.start) is not None


def _stated(sentence: str, numerals: list[Numeral]) -> Fraction:
    """Of the numbers in one sentence, pick the one that it states as its result."""
    aside = [range(*brackets.span()) for brackets in re.finditer(r"\([^()]*\)", sentence)]
    numerals = [n for n in numerals if not any(n.start in span for span in aside)] or numerals
    numerals = _bold(sentence, numerals) or numerals
    first, last = numerals[0], numerals[-1]
    # "18, since 3 * 6 = 18" opens with its result. "3 * 6 = 18" does not.
    opens = not re.search(r"[^\W\d]", sentence[: first.start])
    if opens and re.match(r"[^=+*/×÷\d-]*\b(since|because|as)\b", sentence[first.end :]):
        return first.value
    # "12 / 20 = 0.6, or 60%" ends by restating its result in the form that was asked for.
    if _follows(_OR, sentence, last) and sentence.startswith("%", last.end):
        return last.value
    if results := [n for n in numerals if _follows(_EQUALS, sentence, n)]:
        return results[-1].value
    if opens:
        return first.value
    # "He has 5 red and 6 blue, so 11 in all": the result follows the last such turn.
    turn = max((match.end() for match in _TURN.finditer(sentence, first.end)), default=0)
    numerals = [n for n in numerals if n.start >= turn] or numerals
    if results := [n for n in numerals if _follows(_IS, sentence, n)]:
        return results[-1].value
    plain = [n for n in numerals if not _follows(_SCENE, sentence, n)]
    return (plain[0] if plain else last).value
