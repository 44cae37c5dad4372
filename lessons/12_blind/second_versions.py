"""A second right answer to each task, written differently from its reference."""


def paired_shifts(anonymous, named):
    return [named[q] - anonymous[q] for q in anonymous if None not in (anonymous[q], named.get(q))]


def sign_flip_test(shifts):
    sums = [0]
    for shift in shifts:
        sums = [total + sign * shift for total in sums for sign in (1, -1)]
    return len([total for total in sums if abs(total) + 1e-9 > abs(sums[0])]) / len(sums)


def commitment(judge, score, salt):
    from hashlib import new

    return new("sha256", bytes("|".join([judge, str(score), salt]), "utf-8")).digest().hex()


def crack(sealed, judge, salts):
    return {commitment(judge, n, salt): [n, salt] for salt in salts for n in range(11)}.get(sealed)


def verified_scores(sealed, reveals):
    scores = {}
    for judge, digest in sealed.items():
        for reveal in reveals:
            if reveal[0] == judge and commitment(*reveal) == digest:
                scores[judge] = reveal[1]
    return scores
