"""Find the numbers in text that a model wrote, in plain words, Markdown or LaTeX."""

import math
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

CURRENCY = "$€£¥₹"

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*+)\}"  # one level deep, for \frac{\sqrt{3}}{2}
_CLEAN_UPS = [
    (r"<<[^<>]*>>|<number>|\r", ""),  # GSM8K's calculator notes, and an echoed placeholder
    (r"(?<=\d)\{([,.])\}(?=\d)", r"\1"),  # 1{,}200 is not 1
    (r"(?<=\d)(,\\[!,] ?|\\[,;:! ]|\\thinspace ?|~)(?=\d{3})", " "),  # nor is 1\,200
    (r"\\(?:text\w*|math\w+|mbox)\s*\{([^{}]*)\}", r" \1 "),  # a unit or a number in a font
    # A fraction of two numbers is one number. Any other is a division.
    (r"(-?)\\[cdt]?frac\s*\{\s*([\d.,]+)\s*\}\s*\{\s*([\d.,]+)\s*\}", r" \1\2/\3"),
    (r"(?<!-)\\[cdt]?frac\s*\{\s*(-[\d.,]+)\s*\}\s*\{\s*([\d.,]+)\s*\}", r" \1/\2"),
    (r"(-?)\\[cdt]?frac\s*(\d) ?(\d)", r" \1\2/\3"),
    (rf"\\[cdt]?frac\s*{_GROUP}\s*{_GROUP}", r"{\1}/{\2}"),
    (r"\\approx", "≈"),  # these four are signs, and must not pass for units
    (r"\\(?:times|cdot|ast)(?![a-z])|[·⋅∗]", "×"),
    (r"\\div(?![a-z])", "÷"),
    (r"\\[lc]?dots|…", "..."),
    (r"\\[()\[\]!,;: ]|\\left|\\right|\\q?quad|\$\$", " "),  # layout would part 3 from its "+"
    (r"\\(?=[$%])", ""),  # "\$5" has a currency
    (r"(?<=[^\W\d]) ?\^(\d|\{\d\})", ""),  # the 2 of "cm^2" is no answer
    (r"\^(\\circ|\{\\circ\})", ""),  # degrees are no power
    (r"[−–]", "-"),  # a typeset minus must not be dropped
    (r"⁄", "/"),  # nor the rest of a typeset fraction
    (r"[^\S\n]+", " "),  # one kind of space, and no run of them for a pattern to search twice
]
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")  # "2½" is not 2
_RAISED = re.compile(r"(?<=\d)⁻?[⁰¹²³⁴-⁹]+")  # "10⁶" is not 10
_SCALES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_SCALE = "|".join(_SCALES)
# All the digits that hang together, however they are spelled, so that no front is taken alone.
# "3 100-page books" are two numbers.
_DIGITS = r"\.?\d++(?:[.,'’_]\d++|\ \d{3}(?!\d|-[a-z]|/\d))*+"
# The minus of "10-3" subtracts, and the 2 of "H2O" belongs to its word. The 4 of "3x4" does not.
_NUMBER = re.compile(
    rf"""(?:(?<![\w)}}%])(?P<minus>-[{CURRENCY}]?|[{CURRENCY}]-|negative\ ))?
         (?:(?<![^\W_])|(?<=\dx)|(?<=\bRs)(?!\.))(?!(?<=\.)\.)
         (?:(?P<whole>{_DIGITS})\ (?:and\ )?(?=\d++/\d))?
         (?P<digits>{_DIGITS})(?:/(?P<divisor>{_DIGITS}))?
         (?:(?:e|\ ?[×x*]\ ?10\ ?(?:\^|\*\*)\ ?)
            (?P<brace>[{{(])?(?P<exponent>[-+]?\d++)(?(brace)[}})]))?
         (?P<scales>(?:[ -](?:{_SCALE})s?\b){{1,2}}|(?:[kmb]|[mb]n)\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
PARTS = "half|halves|(?:third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|hundredth)s?"
# What shows that the digits so far were only the front of a value.
_REST = re.compile(
    rf"""(?::(?!00\b)\d++|/\d++|\.\d++)++                 # 3:30, 1/2/2024
       | (?<=\d)\ ?(?:\\(?:pi|sqrt)|[π√]|squared|cubed|factorial)  # 2π
       | \.?\\(?:overline|bar|dot)\ ?\{{?\d+ | [\u0305\u0307]\d*  # 0.1\overline{{6}}
       | (?<=\d)[abcnxyz]\b                               # 2x
       | \ (?:point|over)\ \d++(?!\ ?[a-z]) | \ point\ \d++  # 3 over 4, but not over 4 days
       | [ -](?:halves|(?:{PARTS})(?<=s))\b               # 3 fifths
       | \ and\ (?:an?|one|two|three)[ -](?:{PARTS}|quarters?)\b  # 2 and a half
       | (?:\ ?(?:hours?|hrs?|h|minutes?|mins?|feet|foot|ft|'|pounds?|lbs?|dollars?|years?)
            ,?\ ?(?:and\ )?\d++\ ?
            (?=(?:minutes?|mins?|m|seconds?|secs?|inch|inches|ounces?|oz|cents?|months?)\b|")
         )++                                              # 2 hours and 30 minutes""",
    re.VERBOSE,
)
_RECURS = re.compile(r"\.\d+(?:\.\.\.|\(\d+\))")  # 0.333... is not 0.333
_SPELLINGS = [
    # (pattern, characters that group thousands), with a decimal point or comma left over
    (re.compile(r"\d*\.?\d+(e[-+]?\d+)?|\d+/[1-9]\d*", re.IGNORECASE), ""),
    (re.compile(r"[1-9]\d{0,2}(,\d{2})*(,\d{3})+(\.\d+)?"), ","),
    (re.compile(r"[1-9]\d{0,2}([ '’_]\d{3})+([.,]\d+)?"), " '’_"),
    (re.compile(r"\d+,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?"), "."),
]
_MISGROUPED = re.compile(r"\d{4},\d{3}")  # "1234,567" may lack a comma, or be a decimal
_MAX_LENGTH = 400  # a model stuck on one digit can outrun what int() accepts
_MAX_EXPONENT = 300  # "1e999999999" would fill the memory


class Numeral(NamedTuple):
    value: Fraction
    start: int
    end: int


class Mention(NamedTuple):
    """A place where the text names a number. Its value is None where that is unclear."""

    value: Fraction | None
    start: int
    end: int


def plain_text(text: str) -> str:
    """Rewrite LaTeX and typographic signs as the plain text that `find_numerals` reads."""
    text = _VULGAR_FRACTION.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    text = _RAISED.sub(lambda power: "^" + unicodedata.normalize("NFKC", power[0]), text)
    for pattern, replacement in _CLEAN_UPS:
        text = re.sub(pattern, replacement, text)
    return text


def read_digits(digits: str) -> Fraction | None:
    """Return the value of digits as any country groups them, or None if none does so.

    >>> [str(read_digits(digits)) for digits in ("1,50,000", "12 500", "2,5", "1.2.3")]
    ['150000', '12500', '5/2', 'None']
    """
    for spelling, grouping in _SPELLINGS:
        if spelling.fullmatch(digits):
            return Fraction("".join(c for c in digits if c not in grouping).replace(",", "."))
    return None


def find_mentions(text: str) -> list[Mention]:
    """Return every number in plain text, each taken whole, the unclear ones too."""
    mentions: list[Mention] = []
    end, was_scaled = 0, False
    while match := _NUMBER.search(text, end):
        rest = _REST.match(text, match.end())
        start, value = match.start(), None if rest else _value(match)
        if was_scaled and match["scales"] and start == end + 1:  # "2 million 500 thousand"
            start, value = mentions.pop().start, None
        end, was_scaled = (rest or match).end(), bool(match["scales"])
        mentions.append(Mention(value, start, end))
    return mentions


def find_numerals(text: str) -> list[Numeral]:
    """Return the numbers in plain text that have one clear value."""
    return [Numeral(value, *span) for value, *span in find_mentions(text) if value is not None]


def _value(match: re.Match[str]) -> Fraction | None:
    if len(match[0]) > _MAX_LENGTH or _MISGROUPED.search(match[0]):
        return None
    if _RECURS.search(match.string, match.start(), match.end() + 4):
        return None
    whole, number = read_digits(match["whole"] or "0"), read_digits(match["digits"])
    divisor, scale = read_digits(match["divisor"] or "1"), _scale(match)
    if whole is None or number is None or not divisor or not scale:
        return None
    size = (whole + number / divisor) * scale
    return -size if match["minus"] else size


def _scale(match: re.Match[str]) -> Fraction | None:
    exponent, words = int(match["exponent"] or 0), (match["scales"] or "").lower()
    if abs(exponent) > _MAX_EXPONENT or (exponent and match["divisor"]):
        return None
    power = Fraction(10) ** exponent
    if words not in _MONEY_SCALES:
        return power * math.prod(_SCALES[word] for word in re.findall(_SCALE, words))
    digits = match.start("digits")
    if set(match.string[max(0, digits - 2) : digits]) & set(CURRENCY):
        return power * _MONEY_SCALES[words]
    return power if match["scales"] == "m" else None  # "5m" is metres, and "5k" may be anything


def format_number(number: Fraction | None) -> str:
    """Write a number as people do: 18, 2.5 or 1/3. None gives an empty text."""
    if number is None:
        return ""
    if number.denominator != 1 and abs(number) < 10**15 and Fraction(str(float(number))) == number:
        return str(float(number))
    return str(number)
