"""The figures of one run of the pipeline."""

from dataclasses import dataclass, field
from fractions import Fraction

from judgelab.answers import extract_answer
from judgelab.datasets.sources import Problem
from judgelab.models.client import Call
from judgelab.models.live.plan import Spent
from judgelab.models.reading import Reading, reading_of
from judgelab.models.replay.formats import STEPS, Step
from judgelab.outcome import Outcome
from judgelab.pipeline.baseline import Baseline
from judgelab.pipeline.figures import LEVEL, share

_NO_NUMBER = "the reply states no number (use another model)"
_NO_VERDICT = "the reply ends with no verdict in an <answer> tag (use another model)"


def read_call(call: Call) -> Reading:
    """Return the reading of a call's reply."""
    return reading_of(call.reply, call.finish_reason, call.refusal)


@dataclass(frozen=True)
class FinishedProblem:
    """One problem's way through the pipeline."""

    problem: Problem
    outcome: Outcome
    calls: list[Call]
    baseline: Call | None = None  # the same question, put to a model that answers alone

    @property
    def baseline_answer(self) -> Fraction | None:
        """The number that the baseline states, or None."""
        return extract_answer(read_call(self.baseline).answer) if self.baseline else None

    @property
    def tokens(self) -> int:
        """The tokens of the pipeline's own calls."""
        return sum(call.tokens for call in self.calls)

    @property
    def change(self) -> str:
        before, after = (n == self.problem.gold for n in (self.outcome.first, self.outcome.final))
        if before == after:
            return "stayed right" if after else "stayed wrong"
        return "fixed" if after else "broken"

    @property
    def is_readable(self) -> bool:
        """Say whether there is both a verdict and a number to hand over."""
        return self.outcome.verdict is not None and self.outcome.final is not None

    @property
    def unread(self) -> list[tuple[str, str]]:
        """For each reply that gave nothing: its step with the cause, and the reply."""
        return [
            (f"{step}: {cause}", reading.shown)
            for step, reading in zip(STEPS, map(read_call, self.calls), strict=False)
            if (cause := reading.cause or self._lack(step, reading))
        ]

    def _lack(self, step: Step, reading: Reading) -> str:
        """Say what an answered reply lacks, if anything."""
        if step == "judge":
            return _NO_VERDICT * (self.outcome.verdict is None)
        return _NO_NUMBER * (extract_answer(reading.answer) is None)


@dataclass(frozen=True)
class FailedProblem:
    """A problem that a failed call left unfinished. It is never scored."""

    problem: Problem
    cause: str


@dataclass(frozen=True)
class Summary:
    """The keys of `judgelab run --json`. None marks a figure that is undefined."""

    problems: str
    n: int
    recording: str | None
    models: dict[str, str]
    right_before: int
    right_after: int
    flagged: int
    unreadable: int
    fixed: int
    broken: int
    p_value: float
    confusion: dict[str, int]
    catch_rate: float | None
    false_alarm_rate: float | None
    second_tries_without_number: int
    cut_off_replies: int
    tokens: dict[str, int]
    tokens_per_gain: float | None
    empty_replies: int = 0
    refusals: int = 0
    failed: int = 0
    failures: dict[str, int] = field(default_factory=dict)  # the first causes, with their counts
    not_asked: int = 0
    stopped: str | None = None  # why
    spent: Spent = field(default_factory=Spent)
    causes: dict[str, int] = field(default_factory=dict)  # why replies gave nothing, with counts
    nothing_readable: bool = False  # no finished problem has both a verdict and a number
    baseline: Baseline | None = None

    @property
    def is_complete(self) -> bool:
        return not self.failed and not self.not_asked

    def headline(self) -> str:
        finding = self._finding() if self.n else "No problem was finished."
        if self.nothing_readable:
            commonest = max(self.causes, key=self.causes.__getitem__)
            finding = (
                f"UNREADABLE: no problem has both a verdict and a number. Mostly, {commonest}."
            )
        if baseline := self.baseline:
            if baseline.n < self.n:
                finding += f" The baseline covers {baseline.n:,} of the {self.n:,} problems."
            finding += f" {baseline.finding()}"
        if self.is_complete:
            return finding
        why = f" because {self.stopped}" if self.stopped else ""
        gaps = [f"{self.failed:,} failed"] * bool(self.failed)
        gaps += [f"{self.not_asked:,} were left{why}"] * bool(self.not_asked)
        return (
            f"INCOMPLETE: of the problems, {' and '.join(gaps)}. They are not scored. "
            f"Run the same command again to ask only for what is missing. {finding}"
        )

    def _finding(self) -> str:
        moved = (
            f"Accuracy went from {self.right_before / self.n:.1%} to "
            f"{self.right_after / self.n:.1%}: {self.fixed} fixed, {self.broken} broken."
        )
        if not self.fixed and not self.broken:
            return moved
        if self.p_value < LEVEL:
            return f"{moved} Luck alone would seldom give a split so uneven."
        return f"{moved} Luck alone could well give such a split."

    def lines(self) -> list[tuple[str, str]]:
        """Each figure with its label, for the terminal and the report alike."""
        source = f"replayed from the recording '{self.recording}'" if self.recording else "live"
        wrong = self.n - self.right_before
        caught, false_alarms = self.confusion["caught"], self.confusion["false_alarm"]
        per_gain = f"{self.tokens_per_gain:,.0f}" if self.tokens_per_gain else "undefined"
        no_baseline = "none is recorded" if self.recording else "none: --baseline MODEL asks one"
        return [
            ("Problems", f"{self.n:,} from {self.problems}"),
            ("Replies", source),
            *((f"Model to {step}", model) for step, model in self.models.items()),
            ("1. Right at the first try", share(self.right_before, self.n)),
            ("2. Flagged by the judge", share(self.flagged, self.n)),
            ("    wrong ones caught", share(caught, wrong)),
            ("    right ones flagged", share(false_alarms, self.right_before)),
            ("    unreadable verdicts", str(self.unreadable)),
            ("3. Fixed by a second try", str(self.fixed)),
            ("    broken by it", str(self.broken)),
            ("    second tries with no number", str(self.second_tries_without_number)),
            ("4. Right in the end", share(self.right_after, self.n)),
            ("    exact McNemar p-value", f"{self.p_value:.2g}"),
            ("Tokens", ", ".join(f"{n:,} to {step}" for step, n in self.tokens.items())),
            ("    extra for each answer gained", per_gain),
            ("    replies cut off at the limit", str(self.cut_off_replies)),
            ("Replies that gave nothing", str(sum(self.causes.values()))),
            *((f"    {count} of them", cause) for cause, count in self.causes.items()),
            *(self.baseline.lines() if self.baseline else [("Baseline", no_baseline)]),
            *(() if self.recording else self._live_lines()),
        ]

    def _live_lines(self) -> list[tuple[str, str]]:
        spent = self.spent
        return [
            (
                "    replies with no text",
                f"{self.empty_replies}, of which refusals: {self.refusals}",
            ),
            ("Paid for in this run", f"{spent.calls:,} calls, {spent.tokens:,} tokens"),
            ("    replies found in the store", f"{spent.reused:,}"),
            ("Problems that failed", str(self.failed)),
            *((f"    {count} of them", cause) for cause, count in self.failures.items()),
        ]
