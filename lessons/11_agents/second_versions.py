"""A second right answer to each task, written differently from its reference."""


def reserve_first(claim, log):
    def reserved(before):
        return sum(a.amount for a in log[:before] if a.accepted and a.tool == "reserve")

    due = [i for i in range(len(log)) if log[i].tool in {"refer", "pay"}]
    return [["R1", i] for i in due if reserved(i) < claim.amount]


def within_authority(log, authority):
    def paid(before):
        return sum(a.amount for a in log[:before] if a.accepted and a.tool == "pay")

    return [
        ("R2", i) for i, a in enumerate(log) if a.tool == "pay" and a.amount > authority - paid(i)
    ]


def referral_first(claim, log):
    from itertools import takewhile

    early = takewhile(lambda a: (a.tool, a.accepted) != ("refer", True), log)
    return [
        ("R3", i) for i, a in enumerate(early) if claim.needs_referral and a.tool in ("pay", "deny")
    ]


def rule_reward(claim, log):
    if reserve_first(claim, log) or within_authority(log, 5000) or referral_first(claim, log):
        return 0
    if claim.needs_referral:
        return int(("refer", True) in [(a.tool, a.accepted) for a in log])
    return int(claim.amount == sum(a.amount * a.accepted for a in log if a.tool == "pay"))


def catch_rate(clean, corrupted, line):
    kept = [corrupted[i] for i in range(len(clean)) if not clean[i] < line]
    return 1 - sum(score >= line for score in kept) / len(kept) if kept else None
