"""A second right answer to each task, written differently from its reference."""


def invalid_scores(scores, names):
    bad = []
    for name in names:
        value = scores.get(name, "absent")
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not is_number or value != value or abs(value - 5) > 5:
            bad.append(name)
    return tuple(bad)


def weighted_score(scores, weights):
    import numpy as np

    return np.average([scores[name] for name in weights], weights=list(weights.values()))


def case_passes(score, threshold, scores, floors):
    return min([score - threshold, *(scores[n] - floors.get(n, 0) for n in scores)]) >= 0


def expected_score(rivals):
    from math import e

    mass = {n: sum(e**p for token, p in rivals if token.split() == [str(n)]) for n in range(1, 6)}
    total = sum(mass.values())
    return sum(n * share / total for n, share in mass.items()) if total else None


def fence(tag, text):
    first, *rest = text.split("<")
    marked = [("&lt;" if part.lower().startswith("/" + tag) else "<") + part for part in rest]
    return "\n".join(["<" + tag + ">", first + "".join(marked), "</" + tag + ">"])


def release_decision(low, high, margin):
    if low <= -margin:
        return "undecided" if high >= 0 else "fail"
    return "pass"
