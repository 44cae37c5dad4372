"""What the pipeline did with one problem."""

from dataclasses import dataclass, field
from fractions import Fraction

from judgelab.chat import Chat


@dataclass(frozen=True)
class Outcome:
    """What the pipeline did with one problem: its numbers, the verdict and the whole chat."""

    first: Fraction | None  # the number in the first solution
    verdict: bool | None  # True: accepted. False: flagged. None: unreadable
    final: Fraction | None  # the number that the pipeline hands over
    gold: Fraction  # for scoring alone: no model ever sees it
    chat: Chat = field(repr=False)
