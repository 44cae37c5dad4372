"""A second right answer to each task, written differently from its reference."""


def corrupt(answer):
    end = len(answer)
    while end and answer[end - 1] not in "0123456789":
        end -= 1
    head = answer[:end].rstrip("0123456789")
    return f"{head}{int(answer[len(head) : end]) + 1}{answer[end:]}" if end else None


def swap_and_agree(original, swapped):
    return {"AB": 1, "BA": 2, "AA": 0, "BB": 0}.get(f"{original}{swapped}")


def position_bias(originals, swappeds):
    letters = "".join(a + b for a, b in zip(originals, swappeds, strict=True) if a and b)
    return 2 * letters.count("A") / len(letters) - 1 if letters else None


def win_rate(winners, watched):
    read = len(winners) - winners.count(None)
    wins = sum(map(lambda a, b: a == b, winners, watched))
    return (2 * wins + winners.count(0)) / (2 * read) if read else None


def reliability_score(accuracy, consistency, position, verbosity):
    score = (3 * accuracy + 2 * consistency) / 5
    score -= score * 0.8 * max(position, -position)
    return score * (1.7 - 1.4 * verbosity) if verbosity > 0.5 else score
