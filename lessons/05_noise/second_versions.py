"""A second right answer to each task, written differently from its reference."""


def self_agreement(samples):
    total = 0
    for row in samples:
        same = sum(row.count(verdict) * (row.count(verdict) - 1) for verdict in (True, False))
        total += same / (len(row) ** 2 - len(row))
    return total / len(samples)


def wilson_interval(passed, n):
    from scipy.stats import binomtest

    return binomtest(passed, n).proportion_ci(method="wilson") if n else None


def paired_bootstrap(before, after, rounds, seed):
    import numpy as np

    gains = np.array([np.mean(after[i]) - np.mean(before[i]) for i in range(len(before))])
    picks = np.random.default_rng(seed).integers(len(gains), size=(rounds, len(gains)))
    return np.quantile(gains[picks].mean(axis=1), [0.025, 0.975])


def variance_parts(samples):
    import numpy as np

    table = np.array(samples)
    noise = table.var(axis=1, ddof=1).mean()
    return [max(table.mean(axis=1).var(ddof=1) - noise / table.shape[1], 0), noise]


def problems_needed(gain, spread):
    n = 1
    while gain < 2.8 * spread / n**0.5:
        n += 1
    return n
