"""A judge that scores answers by a rubric, from a recording or live."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from judgelab.models.choice import recording_to_replay
from judgelab.models.judges import NotRecorded, Recorded, Sampled, Subject, subject
from judgelab.models.live.judge import Live, Unfinished
from judgelab.models.live.plan import Limits, Plan, Target, plan_for_one
from judgelab.models.live.store import public_address
from judgelab.models.live.throttle import Spent
from judgelab.models.replay.formats import Reply
from judgelab.scoring.cases import EvaluationCase, as_text, require_size
from judgelab.scoring.prompt import PROMPT_VERSION, read_evaluation, rubric_chat
from judgelab.scoring.records import Evaluation, JudgeSettings
from judgelab.scoring.rubric import THRESHOLD, Criteria, Rubric, make_rubric

RECORDING = "rubrics"
TEMPERATURE = 0.7  # at 0, more samples would only repeat the first


class Judge:
    """Replays the bundled recording, unless `model` or JUDGELAB_MODEL names a live model.

    recording: always replay this one, given by name or path. A scripted `Subject` will do too.
    threshold: the score that passes, for criteria that come without a rubric's own.
    key_variable: the name of the environment variable that holds the key.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        base_url: str | None = None,
        key_variable: str | None = None,
        recording: str | Path | Subject | None = None,
        threshold: float = THRESHOLD,
        temperature: float = TEMPERATURE,
        max_tokens: int | None = None,
        store: str | Path | None = None,
        limits: Limits | None = None,
    ) -> None:
        address = base_url or key_variable
        replayed = recording_to_replay(recording, RECORDING, model=model, address=address)
        self.threshold, self.temperature, self.max_tokens = threshold, temperature, max_tokens
        self._limits = limits or Limits()
        self.spent = Spent()
        self._source: Plan | Subject
        if replayed is None:
            self._source = plan = plan_for_one(Target(model, None, key_variable), base_url, store)
            self.model = str(plan.targets["judge"].model)
            self._endpoint = public_address(str(plan.targets["judge"].url))
        else:
            self._source = source = subject(replayed)
            self.model = source.model if isinstance(source, Recorded) else source.name
            self._endpoint = f"recording:{source.name}"

    @property
    def is_live(self) -> bool:
        return isinstance(self._source, Plan)

    def settings(self, samples: int) -> JudgeSettings:
        return JudgeSettings(
            model=self.model,
            endpoint=self._endpoint,
            temperature=self.temperature,
            max_tokens=self.max_tokens,
            samples=samples,
            prompt_version=PROMPT_VERSION,
        )

    def evaluate(
        self,
        question: str,
        answer: str,
        criteria: Criteria,
        reference: str | None = None,
        context: str | Sequence[str] | None = None,
    ) -> Evaluation:
        """Score one answer. `reference` is a good answer, or what one must do."""
        if not isinstance(criteria, Rubric):
            criteria = make_rubric({"criteria": criteria, "threshold": self.threshold})
        texts = map(as_text, (question, answer, context, reference))
        fields = dict(zip(("request", "response", "evidence", "expected"), texts, strict=True))
        [[result]] = self.score(
            [require_size(EvaluationCase.model_validate(fields), "The case")], criteria
        )
        if result.outcome == "no reply":
            raise Unfinished(f"There is no score: {result.cause}.")
        return result

    def score(
        self,
        cases: Sequence[EvaluationCase],
        rubric: Rubric,
        samples: int = 1,
        *,
        fenced: bool = True,
        progress: bool = False,
    ) -> list[list[Evaluation]]:
        """Each case's samples. A live call that failed has the outcome "no reply"."""
        settings = {"temperature": self.temperature}
        settings |= {"max_tokens": self.max_tokens} if self.max_tokens else {}
        chats = [rubric_chat(case, rubric, fenced) for case in cases]
        asked = [({"messages": c.messages, **settings}, n) for c in chats for n in range(samples)]
        results = [
            Evaluation(outcome="no reply", cause=reply)
            if isinstance(reply, str)
            else read_evaluation(reply.content or reply.refusal or "", rubric)
            for reply in self._replies(asked, progress)
        ]
        return [results[start : start + samples] for start in range(0, len(results), samples)]

    def _replies(self, asked: list[Sampled], progress: bool) -> Sequence[Reply | str]:
        if isinstance(self._source, Plan):
            live = Live(self._source, self._limits, progress, self.spent, total=len(asked))
            with closing(live):
                return live.attempts(asked)
        try:
            return self._source.replies(asked)
        except NotRecorded:
            raise NotRecorded(
                "No reply was recorded for this text with these criteria and settings, and none "
                "is made up.\nTo score it, connect a model: give --judge MODEL and --base-url URL, "
                "or set JUDGELAB_MODEL and OPENAI_API_KEY."
            ) from None
