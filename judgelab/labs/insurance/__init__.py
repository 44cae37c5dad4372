"""A small, seeded insurance-claims environment, for grading agents by rules and by a judge."""

from judgelab.labs.insurance.agents import AGENTS, Episode, letters, play
from judgelab.labs.insurance.corruptions import CORRUPTIONS, corrupt
from judgelab.labs.insurance.desk import AUTHORITY, RULES, Action, Claim, Desk, draw_claims
from judgelab.labs.insurance.review import approval, conduct_chat, tone_chat

__all__ = [
    "AGENTS",
    "AUTHORITY",
    "CORRUPTIONS",
    "RULES",
    "Action",
    "Claim",
    "Desk",
    "Episode",
    "approval",
    "conduct_chat",
    "corrupt",
    "draw_claims",
    "letters",
    "play",
    "tone_chat",
]
