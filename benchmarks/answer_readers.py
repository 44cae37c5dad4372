"""Hold `extract_answer` against `math-verify` on real solutions, and show that its time is linear.

    python benchmarks/answer_readers.py PATH/example_model_solutions.jsonl

The file is published with GSM8K. A solution's own closing line, `A: n`, says which number it
meant, so each is read with that line and without it. The reader's rules were tuned on the problems
of even index; the others are held back.

The targets: on the held-back solutions, as many right as the peer and no more wrong; and four
times the text in under eight times the time, where a quadratic reader would take sixteen.
"""

import json
import re
import sys
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import math_verify

from judgelab.answers import extract_answer

Reader = Callable[[str], Fraction | None]
Solution = tuple[str, Fraction]

MAX_GROWTH = 8
REPEATED = [
    *("(3 + 4) * 2 = ", '{"', '{"answer": "', "<think>", "</think>", "\\boxed{", "\\frac{1}{"),
    *("The answer is ", "#### 1\nQ: ", "**1** ", "(1) ", "1,", "9", " ", "\n", "so 1 because "),
]


def peer(text: str) -> Fraction | None:
    """Return what `math-verify` reads, with "25%" as 25, which is how GSM8K writes it."""
    found = math_verify.parse(text, fallback_mode="no_fallback")
    written = re.sub(r"\*\(?1/100\)?$", "", str(found[0])) if found else ""
    try:
        return Fraction(written)
    except (ValueError, ZeroDivisionError):
        value = found[0].doit() if found and hasattr(found[0], "doit") else None
        is_number = getattr(value, "is_Number", False) and getattr(value, "is_finite", False)
        return Fraction(str(value)) if is_number else None


def ours_then_peer(text: str) -> Fraction | None:
    """Return our reading, and the peer's where we have none."""
    ours = extract_answer(text)
    return peer(text) if ours is None else ours


def closed_solutions(lines: list[bytes]) -> Iterator[Solution]:
    """Yield the models' solutions that end in `A: n`, each with its n."""
    for line in lines:
        for run in json.loads(line).values():
            if isinstance(run, dict) and (
                closing := re.search(r"\nA: (-?[\d,]*\.?\d+)\Z", run["solution"])
            ):
                yield run["solution"], Fraction(closing[1].replace(",", ""))


def forms(solutions: list[Solution]) -> dict[str, list[Solution]]:
    """Return the solutions whole, without their closing line, and without calculator notes too."""
    unclosed = [(text.rpartition("\nA: ")[0], meant) for text, meant in solutions]
    plain = [(re.sub("<<[^<>]*>>", "", text), meant) for text, meant in unclosed]
    return {"whole": solutions, "no closing line": unclosed, "nor <<notes>>": plain}


def tally(read: Reader, solutions: list[Solution]) -> Counter[str]:
    """Count the readings that are right, wrong and absent. Long decimals match to six places."""
    counts: Counter[str] = Counter()
    for text, meant in solutions:
        number = read(text)
        counts[
            "none" if number is None else "right" if abs(number - meant) < 1e-6 else "wrong"
        ] += 1
    return counts


def seconds_to_read(repeated: str, characters: int) -> float:
    text = repeated * (characters // len(repeated))
    return min(timeit.repeat(lambda: extract_answer(text), timer=time.process_time, number=1))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lines = Path(sys.argv[1]).read_bytes().splitlines()
    readers: dict[str, Reader] = {"ours": extract_answer, "peer": peer, "both": ours_then_peer}
    missed = False
    print(f"{'problems':10} {'form':16} {'reader':6}      n  right  wrong   none  ms each")
    for half, chosen in (("tuned to", lines[::2]), ("held back", lines[1::2])):
        for form, solutions in forms(list(closed_solutions(chosen))).items():
            counts = {}
            for name, read in readers.items():
                start = time.process_time()
                counts[name] = tally(read, solutions)
                each = (time.process_time() - start) * 1000 / len(solutions)
                row = "".join(f"{counts[name][kind]:7}" for kind in ("right", "wrong", "none"))
                print(f"{half:10} {form:16} {name:6}{len(solutions):7}{row}{each:9.2f}")
            ours, theirs = counts["ours"], counts["peer"]
            is_worse = ours["right"] < theirs["right"] or ours["wrong"] > theirs["wrong"]
            missed |= half == "held back" and is_worse

    print(f"\n{'repeated':20} ms at 100 KB  ratio at 400 KB")
    for repeated in REPEATED:
        short, long = (seconds_to_read(repeated, size) for size in (100_000, 400_000))
        print(f"{repeated!r:20} {short * 1000:12.1f} {long / short:16.1f}")
        missed |= long / short > MAX_GROWTH
    sys.exit(missed)


if __name__ == "__main__":
    main()
