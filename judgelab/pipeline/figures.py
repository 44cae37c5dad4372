"""What the pipeline's figures and its baseline's have in common."""

from judgelab.methods.rescore import mcnemar_p

LEVEL = 0.05
_EXACT_UP_TO = 1000  # changed answers; beyond that, whole-number binomials take too long


def paired_p(gained: int, lost: int) -> float:
    """Return the exact McNemar test's p-value, for a run of any size."""
    if gained + lost <= _EXACT_UP_TO:
        return mcnemar_p(gained, lost)
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5)))


def share(count: int, total: int) -> str:
    if not total:
        return "undefined: there were none"
    return f"{count:,} of {total:,} ({count / total:.1%})"
