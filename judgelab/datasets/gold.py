"""Read the gold number in a problem file's answer column. It never guesses."""

import re
from fractions import Fraction

from judgelab.numerals import read_digits

_AMOUNT = re.compile(
    r"""(?P<sign>[-+]?)\s*[$€£¥₹]?\s*(?P<late_sign>-?)
        (?P<digits>\.?\d(?:[\d.,'/\s]*\d)?(?:e[-+]?\d{1,2})?)
        \.?\s*(?P<unit>[$€£¥₹%°]?\s*[^\W\d_]*(?:\s[^\W\d_]+)*)\.?""",
    re.VERBOSE | re.IGNORECASE,
)
_SCALE = re.compile(r"\b(k|hundred|thousand|million|billion|dozen|half)\b", re.IGNORECASE)
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_gold(answer: str, *, decimal_comma_possible: bool = False) -> Fraction:
    """Return the number after the last `####`, or else the number that `answer` is.

    Raises ValueError, with a message that names the fix, when there is no single number.
    """
    _, marker, stated = answer.rpartition("####")
    stated = " ".join(stated.replace("−", "-").replace("’", "'").split())
    # Spreadsheets put a quote before a number kept as text, and brackets round a loss.
    amount = _AMOUNT.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", stated.removeprefix("'")))
    if amount and len(stated) < 100 and not _SCALE.search(amount["unit"]):
        digits = amount["digits"]
        if decimal_comma_possible and not marker and _THOUSANDS_OR_DECIMAL.fullmatch(digits):
            whole = re.sub("[.,]", "", digits)
            raise ValueError(
                f"{stated!r} could be {whole} or a decimal. "
                f"Write {whole}, or {digits}0 for the decimal."
            )
        if (size := read_digits(digits)) is not None:
            return -size if "-" in (amount["sign"], amount["late_sign"]) else size
    shown = stated if len(stated) <= 40 else "..." + stated[-40:]
    raise ValueError(
        f"the answer {shown!r} is not one number. "
        "Write the number alone, or end the working with a line such as '#### 42'."
    )
