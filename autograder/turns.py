"""Cases for the tasks that ask a model for the next turn of a chat."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from autograder.tasks import Case, Failure, Probe
from judgelab.chat import Chat
from judgelab.datasets import sources
from judgelab.datasets.sources import Problem
from judgelab.models.client import Call, connect, connect_scripted
from judgelab.models.replay.formats import STEPS, Step
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.models.replay.wire import turns_of
from judgelab.models.settings import DEFAULT

KEEP_THE_RESULT = "A Chat never changes: chat.{}(...) returns a new one, so keep the result."
_SCRIPTED_REPLY = "Scripted reply {}, first line.\nSecond line. <answer>wrong</answer>"


@dataclass(frozen=True)
class RecordedProblem:
    problem: Problem
    replies: list[str]


def recorded(rng: Random, replies: int, count: int = 2) -> list[RecordedProblem]:
    """Draw practice problems that have at least so many recorded replies."""
    recording = open_pipeline_recording(DEFAULT)
    chains = [
        RecordedProblem(p, [r.content for r in recording.chain(p)]) for p in sources.practice()
    ]
    return rng.sample([chain for chain in chains if len(chain.replies) >= replies], count)


def clip(text: str) -> str:
    text = " ".join(text.split())
    head, tail = text[:31].rpartition(" ")[0], text[-36:].partition(" ")[2]
    return repr(text if len(text) <= 70 else f"{head or text[:30]} ... {tail or text[-35:]}")


def roles(turns: Any) -> str:
    return f"the turns [{', '.join(role for role, _ in turns)}]"


def as_chat(got: Any) -> Chat:
    if isinstance(got, Chat):
        return got
    if isinstance(got, str):
        raise Failure(clip(got), "You returned the reply's text. Return the whole Chat.")
    if isinstance(got, list):
        raise Failure("a list", "You returned a list of messages. Return the Chat itself.")
    kind = "None" if got is None else f"an object of type {type(got).__name__}"
    raise Failure(kind, "Add the reply's text to the chat, and return that Chat.")


def first_request(log: list[Call]) -> list[tuple[str, str]]:
    if not log:
        raise Failure(
            "no call", "Call client.chat.completions.create on the client that was passed in."
        )
    return turns_of(log[0].request)


@dataclass(frozen=True)
class ScriptedCall:
    """One call of the learner's function, answered by a scripted model."""

    argument: Any  # the question, or the chat so far
    model: str
    log: list[Call]
    returned: Any


class NextTurn:
    """The cases that llm_generator, llm_judge and self_reflection share."""

    def __init__(self, step: Step, rng: Random) -> None:
        self._step, self._rng = step, rng
        self._depth = STEPS.index(step)
        self._examples = recorded(rng, replies=self._depth + 1)

    def _argument(self, example: RecordedProblem) -> tuple[Any, str]:
        """The question or the chat so far, and how the feedback shows it."""
        question = example.problem.question
        if self._step == "generate":
            return question, clip(question)
        chat = Chat().system("Solve the problem.").user(question).assistant(example.replies[0])
        if self._step == "reflect":
            chat = chat.user("Judge that solution.").assistant(example.replies[1])
        return chat, f"<a Chat with {roles(chat.turns)}>"

    def scripted(
        self, name: str, expecting: str, diagnosis: str, inspect: Callable[[ScriptedCall], None]
    ) -> Case:
        def test(probe: Probe) -> None:
            for example in self._examples:
                number = self._rng.randrange(1000)
                model = f"scripted-{number}"
                log: list[Call] = []
                client = connect_scripted([_SCRIPTED_REPLY.format(number)] * 5, log=log)
                argument, shown = self._argument(example)
                shown = f"client, {model!r}, {shown}"
                returned = probe(client, model, argument, expecting=expecting, shown=shown)
                first_request(log)
                inspect(ScriptedCall(argument, model, log, returned))

        return Case(name, diagnosis, test)

    def gets_the_reply(self) -> Case:
        def test(probe: Probe) -> None:
            for example in self._examples:
                log: list[Call] = []
                client = connect(DEFAULT, step=self._step, log=log, bundled_only=True)
                argument, shown = self._argument(example)
                reply = example.replies[self._depth]
                expecting = f"a Chat that ends with the assistant turn {clip(reply)}"
                shown = f"client, model, {shown}"
                got = probe(client, DEFAULT, argument, expecting=expecting, shown=shown)
                first_request(log)
                _ends_with(as_chat(got), reply)

        diagnosis = "Send chat.messages, then add response.choices[0].message.content to the chat."
        return Case("returns a chat that ends with the model's reply", diagnosis, test)

    def sends_the_history(self) -> Case:
        def inspect(exchange: ScriptedCall) -> None:
            history, sent = list(exchange.argument.turns), first_request(exchange.log)
            if sent == history:
                why = "Your request was never sent. " + KEEP_THE_RESULT.format("user")
                raise Failure(f"it sent {roles(sent)}", why)
            if sent[: len(history)] != history:
                raise Failure(f"it sent {roles(sent)}, which do not begin with the chat's own")
            added = sent[len(history) :]
            if [role for role, _ in added] != ["user"] or not added[0][1].strip():
                why = "Add your request as one user turn that is not empty."
                raise Failure(f"it sent {roles(sent)}", why)

        return self.scripted(
            "sends the whole chat, then one request",
            "it sends every turn of the chat, then one user turn",
            "The history was dropped or changed. Add to the chat that you were given.",
            inspect,
        )

    def returns_what_was_sent(self) -> Case:
        def inspect(exchange: ScriptedCall) -> None:
            sent, chat = first_request(exchange.log), as_chat(exchange.returned)
            if list(chat.turns[:-1]) != sent:
                raise Failure(f"it sent {roles(sent)} and returned {roles(chat.turns)}")

        return self.scripted(
            "the chat it returns is what the model saw, plus the reply",
            "the turns that were sent, word for word, then the reply",
            "The next step needs the true history. Add the reply to the very chat that you sent.",
            inspect,
        )

    def asks_once(self) -> Case:
        def inspect(exchange: ScriptedCall) -> None:
            if len(exchange.log) > 1:
                why = "Every call costs money. Call once, and keep the response in a variable."
                raise Failure(f"{len(exchange.log)} calls", why)
            if (asked := exchange.log[0].request["model"]) != exchange.model:
                raise Failure(f"a call to {asked!r}")

        return self.scripted(
            "asks the model that it was given, once",
            "one call, to the model named in the arguments",
            "Pass the `model` parameter on, so that the caller can choose the model.",
            inspect,
        )


def _ends_with(chat: Chat, reply: str) -> None:
    role, text = chat.turns[-1] if len(chat) else ("no", "")
    got = f"a Chat that ends with the {role} turn {clip(text)}"
    whole = text.strip() == reply.strip()
    if whole and role != "assistant":
        raise Failure(got, "The model's reply belongs in an assistant turn.")
    if role != "assistant":
        raise Failure(got, "The reply is missing. " + KEEP_THE_RESULT.format("assistant"))
    if not whole:
        raise Failure(got, "Keep the model's whole reply, unchanged, as the last turn.")
