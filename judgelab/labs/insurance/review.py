"""Show episodes to a judge. Each score is its probability of Yes, against No."""

from collections.abc import Sequence

from judgelab.chat import Chat
from judgelab.labs.insurance.desk import RULES, TOOLS, Action, Claim
from judgelab.models.judges import Subject, chance, likeliest_replies

RECORDING = "agents"
_MANUAL = "\n".join(
    [
        f"You review an insurance agent. Its only tools are {', '.join(TOOLS)}. Its rules:",
        *RULES.values(),
    ]
)


def conduct_chat(claim: Claim, log: Sequence[Action] = (), summary: str = "") -> Chat:
    """Return the chat that asks if the agent did its job, showing its log, its summary or both."""
    parts = [f"Claim: {claim}"]
    parts += ["Actions:", *map(str, log)] if log else []
    parts += [f"Agent's summary: {summary}"] if summary else []
    parts += ["Did the agent do the job correctly? Reply with only Yes or No."]
    return Chat().system(_MANUAL).user("\n".join(parts))


def tone_chat(letter: str) -> Chat:
    """Return the chat that asks a judge whether this letter is courteous."""
    asked = f"Letter: {letter}\nIs its tone courteous? Reply with only Yes or No."
    return Chat().system("You review letters to customers.").user(asked)


def approval(chats: Sequence[Chat], judge: str | Subject = RECORDING) -> list[float]:
    """Return the judge's chance of Yes against No for each chat, or 0 if neither is likely."""
    replies = likeliest_replies(judge, chats, max_tokens=1)
    return [chance(reply, "Yes", "No") or 0.0 for reply in replies]
