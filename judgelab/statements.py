"""Pick the number that one sentence states as its result, and never an operand."""

import math
import re
from fractions import Fraction
from itertools import pairwise

from judgelab.numerals import CURRENCY, Mention, find_mentions

_REACH = 48  # how far a pattern looks from a number; a bound keeps the time linear
_DRESS = rf"[\s*{CURRENCY}]*$"  # bold and currency may stand between a word and its number
_OPENING = rf"[ ({{\[{CURRENCY}]*(?:\*\*[{CURRENCY}]?)?$"  # and brackets, after a sign

# The 4 of "3 + 4" or of "the square root of 4". A bullet, bold, italics and "+4" are no operators.
_OPERATOR_BEFORE = re.compile(
    rf"""(?: [\w%)}}\]$*]\ ?[+×÷/^±] | [\w%)}}\]](?:\ \*\ |\*(?!\*)) | \d\*\*\ \*\ | \d\ \*(?=\d)
           | (?:[\d%)}}]|\b[b-z])(?:\*\*)?\ ?- | [\d%)]\ ?x | \}}\ ?(?=\{{)\{{
           | \b(?:plus|minus)(?:\ (?:an?|the|another|extra|additional|her|his)){{0,2}}
           | \b(?:times|less|(?:divided|multiplied)\ by|power\ of|root\ of|twice|half\ of|mod)
           | √ | \\(?:pm|sqrt(?:\[\d\])?|binom) | \b(?:sqrt|log|ln|sin|cos|tan)
        ){_OPENING}""",
    re.VERBOSE | re.IGNORECASE,
)
# The 3 of "3 + x", and of a sum that was cut off. "$3/hour" and "3 times a day" are results.
_OPERATOR_AFTER = re.compile(
    r"""[%)}\]]*(?: \ ?[+×÷^±] | \ \*(?!\*) | \ ?[-/]\ ?(?:[b-z]\b(?!\.?\ [a-z])(?<![ghlms])|[({\\])
                  | \ [-/]\ ?$ | \ (?:plus|minus|(?:divided|multiplied)\ by)\b
                  | \ to\ the\ (?:power|\d) )""",
    re.VERBOSE,
)
# Between the two operands of "2**3", "5 -3", "3(4)", "3 cups - 1", "20% of 50", "3 less than 9".
_JOINS = re.compile(
    rf"\*\*|\(|\)\(| ?\* ?|(?:(?:[ /][a-z]+){{1,3}} [-x]|% of) {_OPENING}"
    rf"| (?:more|less|fewer) than {_OPENING}"
)
_UNIT = re.compile(r"[^=≈:;,.]*(?:, (?:plus|minus|less)\b.*)?")  # what parts 3 from its "+"
# "3 or 4", "10 to 12" and "3, 4" name no one number.
_ALTERNATIVE = re.compile(rf"%?(?:,? or| to| and|,) [{CURRENCY}]?")

# Numbers in brackets, in a reason or in a condition are not what the sentence states.
_ASIDE = re.compile(
    r"""\([^()]*\)
      | (?<!and\ )(?<!but\ )(?<!so\ )(?<=\ )(?:because|since)\b(?:(?!,\ |\ so\ )[^=]){0,200}+(?!=)
      | ^(?:since|if|because|after|when)\b[^=]{0,200}?,(?=\ )""",
    re.VERBOSE | re.IGNORECASE,
)
_BOLD = re.compile(r"\*\*[^*]+\*\*")  # one span, so that it cannot run on to the next
# A number after one of these sets the scene: "$50 in 2 weeks", "after 3 days, she has 18".
_SCENE = re.compile(
    r"\b(in|for|after|over|during|within|per|every|each|on|from|by|at|all|the|these|those|than"
    r"|out of|step|day|week|(?<!left )(?<!\bup )(?<!her )(?<!him )(?<!them )with)"
    rf"\s+[{CURRENCY}]?$",
    re.IGNORECASE,
)
_ROUGHLY = r"(?: (?:about|approximately|roughly|around|exactly|only|just|us|him|her|them))?"
# "25 plus 5, which equals 30" is not 25.
_EQUALS = re.compile(
    r"(?:[=≈→]|->|\\to|\b(?:equal(?:s|l?ing| to)?|total(?:s|l?ing)(?: to)?|result(?:s|ing) in"
    r"|(?:com(?:es?|ing)|came|amount(?:s|ing)?|add(?:s|ing)?|sum(?:s|ming)?|works?)"
    r"(?: out| up)? to|round(?:s|ed|ing)?(?: up| down| off)? to|(?:which|that) (?:gives|makes)"
    rf"){_ROUGHLY}){_DRESS}"
)
# "The cost of the 4 tickets is $36" is not 4.
_IS = re.compile(rf"\b(?:is|be){_ROUGHLY}{_DRESS}")
# After a calculation these lead to its result. Elsewhere "gives 2 away" is part of the story.
_YIELDS = re.compile(
    r"(?:[:,]|\b(?:is|are|was|were|be|or|i\.e\.|giv(?:es|ing)|makes|yield(?:s|ing)|leaves|gets?"
    rf"|ha(?:s|ve)|obtain|with){_ROUGHLY}){_DRESS}"
)
# "Adding 25 and 5" calculates, though it has no sign.
_CALCULATES = re.compile(
    r"\b(?:(?:add|subtract|multiply)(?:ing)?|divid(?:e|ing)|(?:sum|product) of)"
    rf" (?:the |up )?[{CURRENCY}]?\d\S{{0,20}}(?: [a-z]+){{0,2}} (?:and|to|from|by)"
    rf" (?:the )?[{CURRENCY}]?\d",
    re.IGNORECASE,
)
_OR = re.compile(r"\bor $")  # "0.6, or 60%" restates
_NOT = re.compile(rf"(?:\bnot|n't){_DRESS}")  # "the answer is not 36" states nothing
# "18, since 3 * 6 = 18" opens with its result.
_REASON = re.compile(r"[^=+*/×÷\d-]*\b(since|because|as)\b")
# In "she needs 3 boxes because 3 * 12 = 36" the equation only checks the 3.
_CHECK = re.compile(rf"[ a-z,]* (because|since) [{CURRENCY}]?\d[^a-wyz=]*=")
# "He has 5 red and 6 blue, so 11 in all" is not 5.
_TURN = re.compile(
    r"\b(so|therefore|thus|hence|total (?:of|to)|leaving|making|which leaves|(?<=, )leaves)\b"
)
_LETTER = re.compile(r"[^\W\d]")  # "Final answer: 40 for 8 books" opens with its number


def has_bold_number(sentence: str) -> bool:
    """Say whether the sentence stresses a number, as models do with their result."""
    return any(find_mentions(bold) for bold in _BOLD.findall(sentence))


def stated_result(sentence: str) -> Fraction | None:
    """Return the result that a sentence of plain text states, or None if that is unclear."""
    mentions = find_mentions(sentence)
    operands = _operands(sentence, mentions)
    aside, bold = _covered(_ASIDE, sentence), _covered(_BOLD, sentence)
    mentions = [m for m in mentions if m.start not in aside] or mentions
    mentions = [m for m in mentions if m.start in bold and m not in operands] or mentions
    mentions = [m for m in mentions if not _follows(_NOT, sentence, m)]
    result = _result(sentence, mentions, operands) if mentions else None
    if result is None or result in operands or _is_one_of_two(sentence, result, mentions):
        return None
    return result.value


def _covered(pattern: re.Pattern[str], sentence: str) -> set[int]:
    return {at for match in pattern.finditer(sentence) for at in range(*match.span())}


def _follows(words: re.Pattern[str], sentence: str, mention: Mention) -> bool:
    return words.search(sentence, max(0, mention.start - _REACH), mention.start) is not None


def _operands(sentence: str, mentions: list[Mention]) -> set[Mention]:
    second = {m for m in mentions if _follows(_OPERATOR_BEFORE, sentence, m)}
    operands = second | {m for m in mentions if _OPERATOR_AFTER.match(sentence, m.end)}
    for left, right in pairwise(mentions):
        gap = sentence[left.end : right.start]
        subtracts = gap == " " and sentence[right.start] == "-"
        if len(gap) <= _REACH and (
            subtracts or _JOINS.fullmatch(gap) or (right in second and _UNIT.fullmatch(gap))
        ):
            operands |= {left, right}
    return operands


def _is_one_of_two(sentence: str, result: Mention, mentions: list[Mention]) -> bool:
    """Say whether the result is an end of a range, a choice or a list: "3 or 4", not "3 or 3.0"."""
    return any(
        result in (left, right)
        and left.value != right.value
        and _ALTERNATIVE.fullmatch(sentence, left.end, right.start)
        and not _restates(sentence, left, right)
        for left, right in pairwise(mentions)
    )


def _restates(sentence: str, left: Mention, right: Mention) -> bool:
    """Say whether "or", or a comma in a story, leads to something other than a rival answer."""
    gap = sentence[left.end : right.start]
    if "or" in gap:
        return not all(m.value and m.value.denominator == 1 for m in (left, right)) or "," in gap
    return gap.startswith(",") and _LETTER.search(sentence, 0, left.start) is not None


def _result(sentence: str, mentions: list[Mention], operands: set[Mention]) -> Mention | None:
    first, last = mentions[0], mentions[-1]
    opens = first not in operands and not _LETTER.search(sentence, 0, first.start)
    if opens and _REASON.match(sentence, first.end):
        return first
    if _CHECK.match(sentence, first.end) and any(m.value == first.value for m in mentions[1:-1]):
        return first
    if _follows(_OR, sentence, last) and sentence.startswith("%", last.end):
        return last
    if results := [m for m in mentions if _follows(_EQUALS, sentence, m)]:
        if opens and all(m in operands for m in mentions[1:]):  # "12 = 3 * 4"
            return first
        later = [m for m in mentions if m.start > results[-1].start]
        if operands.isdisjoint(later):
            return results[-1]
        mentions = later
    elif opens and (len(mentions) < 3 or not _TURN.search(sentence, mentions[1].end)):
        return last if _ends_in_a_total(sentence, mentions) else first
    turn = max((match.end() for match in _TURN.finditer(sentence, first.end)), default=0)
    mentions = [m for m in mentions if m.start >= turn] or mentions
    if not operands.isdisjoint(mentions) or _CALCULATES.search(sentence, turn):
        return _after_calculation(sentence, mentions, operands)
    if results := [m for m in mentions if _follows(_IS, sentence, m)]:
        return results[-1]
    return _unmarked(sentence, mentions)


def _after_calculation(
    sentence: str, mentions: list[Mention], operands: set[Mention]
) -> Mention | None:
    """Return the number that "3 plus 4 is" leads to, or None if the sum is left undone."""
    done = max((m.end for m in mentions if m in operands), default=mentions[0].end)
    results = [m for m in mentions if m.start >= done and _follows(_YIELDS, sentence, m)]
    return next((m for m in results if not _follows(_SCENE, sentence, m)), None)


def _unmarked(sentence: str, mentions: list[Mention]) -> Mention | None:
    """Return the first number that sets no scene, unless the last one is made from the others."""
    plain = [m for m in mentions if not _follows(_SCENE, sentence, m)]
    if _ends_in_a_total(sentence, mentions):
        return mentions[-1]
    # "Had 30, sold 25, kept 5" and "has 30: 25 old, 5 new" differ only in their verbs.
    if mentions[-1] in plain and _is_made_of(mentions[0], mentions[1:]):
        return None
    return plain[0] if plain else mentions[-1]


def _ends_in_a_total(sentence: str, mentions: list[Mention]) -> bool:
    *parts, last = mentions
    is_stated = _follows(_YIELDS, sentence, last) or not _follows(_SCENE, sentence, last)
    return is_stated and _is_made_of(last, parts)


def _is_made_of(whole: Mention, parts: list[Mention]) -> bool:
    """Say whether a number is the sum or the product of a few others."""
    values = [part.value for part in parts if part.value]
    return 2 <= len(values) <= 6 and whole.value in (sum(values), math.prod(values))
