"""Add a llama.cpp server's replies to a recording. data/README.md has the recipe.

The recording's header gives the prompts and settings. Each reply is appended as it arrives,
so running this again asks only for what is missing.
"""

import argparse
from pathlib import Path

from llama_server import ADDRESS, Ask, append, in_slots

from judgelab import Chat, Problem, load_problems
from judgelab.answers import extract_answer
from judgelab.methods.judge import parse_verdict
from judgelab.models.replay.formats import STEPS, PassageReply, Step, question_hash
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.numerals import format_number

TOKENS_WITH_RIVALS = 8  # the verdict comes last, and rivals for every token would be bulky


class Recorder:
    def __init__(self, path: Path, source: str, steps: list[Step]) -> None:
        self.path, self.source, self.steps = path, source, steps
        self.recording = open_pipeline_recording(path)

    def record(self, ask: Ask, problem: Problem) -> None:
        header = self.recording.header
        chat = Chat().system(header.system)
        replies = [reply.content for reply in self.recording.chain(problem)]
        for number, step in enumerate(STEPS):
            if step == "reflect" and parse_verdict(chat.reply) is not False:
                return
            claimed = format_number(extract_answer(replies[0])) if replies else ""
            chat = chat.user(header.steps[step].user_turn(problem.question, claimed or "no number"))
            if number == len(replies):
                if step not in self.steps:
                    return
                replies.append(self.add(ask, problem, step, chat))
            chat = chat.assistant(replies[number])

    def add(self, ask: Ask, problem: Problem, step: Step, chat: Chat) -> str:
        request = {"messages": chat.messages, **self.recording.header.steps[step].settings}
        if step == "judge":
            request |= {"logprobs": True, "top_logprobs": 5}
        reply = PassageReply(
            set=self.source,
            index=problem.index,
            question_sha256=question_hash(problem.question),
            step=step,
            **ask(request, 0).model_dump(),
        )
        for _, _, rivals in (reply.logprobs or [])[:-TOKENS_WITH_RIVALS]:
            rivals.clear()
        append(self.path, reply)
        return reply.content


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("problems", help="gsm8k or practice")
    parser.add_argument("steps", nargs="+", choices=STEPS, help="the served model's steps")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--base-url", default=ADDRESS)
    args = parser.parse_args()

    problems = load_problems(args.problems, limit=args.limit)
    in_slots(Recorder(args.recording, problems.source, args.steps).record, problems, args.base_url)


if __name__ == "__main__":
    main()
