"""What checking a task found, and the points that follow from it."""

from pydantic import BaseModel

NOT_STARTED = "not started"


class CaseResult(BaseModel):
    name: str
    passed: bool
    call: str = ""
    expected: str = ""
    got: str = ""
    printed: str = ""
    diagnosis: str = ""


class TaskResult(BaseModel):
    name: str
    cases: list[CaseResult] = []
    void: str = ""  # why no case counts, such as NOT_STARTED

    @property
    def failures(self) -> list[CaseResult]:
        return [case for case in self.cases if not case.passed]

    @property
    def share(self) -> float:
        if self.void or not self.cases:
            return 0.0
        return 1 - len(self.failures) / len(self.cases)

    def points(self, out_of: float) -> float:
        # Rounding must never lift a mark above its maximum, which nbgrader refuses.
        return float(out_of if self.share == 1 else min(round(out_of * self.share, 2), out_of))

    @property
    def message(self) -> str:
        if self.void or not self.failures:
            return self.void or f"all {len(self.cases)} cases pass"
        first = self.failures[0]
        return f"{first.diagnosis} {first.call}: expected {first.expected}, got {first.got}"


def better(kept: TaskResult | None, new: TaskResult) -> TaskResult:
    return new if kept is None or new.share > kept.share else kept
