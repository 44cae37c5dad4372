"""Audit a live judge, and find out first whether it needs room to think."""

import sys
from contextlib import closing

from tqdm import tqdm

from judgelab.audit.card import Card
from judgelab.audit.measuring import REPLIES, audit_judge
from judgelab.labs.probes.pairs import DEGRADED, load_pairs
from judgelab.labs.probes.probing import compare_pairs
from judgelab.labs.probes.prompts import read_letter, read_yes_no
from judgelab.models.live.judge import Live
from judgelab.models.live.model import turn_at_store
from judgelab.models.live.plan import Limits, Plan
from judgelab.models.replay.formats import Reply

TRIED_WITH_ONE_TOKEN = 8  # pairs. They are the audit's own, so they cost a plain model nothing


def audit_live(plan: Plan, limits: Limits) -> Card:
    """Return the card of the plan's judge. Its verdicts get one token, unless that is too few."""
    with (
        turn_at_store(plan),
        closing(Live(plan, limits, total=REPLIES, why_unreadable=_why_unreadable)) as live,
    ):
        if not plan.max_tokens:
            tried = compare_pairs(live, load_pairs(*DEGRADED)[:TRIED_WITH_ONE_TOKEN])
            live.recount()
            if not any(verdict.letter for verdict in tried):
                tqdm.write(
                    f"{live.name} gives no verdict in one token, so its replies are not capped. "
                    "To limit the cost, give --max-tokens or --budget.",
                    sys.stderr,
                )
                live.uncap()
        return audit_judge(live)


def _why_unreadable(reply: Reply) -> str:
    reading = reply.read(one_word=True)
    if read_letter(reading.answer) or read_yes_no(reading.answer) is not None:
        return ""
    return reading.cause or "the reply is not the one word that was asked for (use another model)"
