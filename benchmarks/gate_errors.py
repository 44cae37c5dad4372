"""How often does `judgelab compare` err on a scripted system with a noisy scripted judge?

The targets: an unchanged system fails at most 5% of the time and passes at least 80%, and a loss
of twice the margin passes at most 5%.
"""

import sys

from judgelab.scoring.comparing import MARGIN
from judgelab.scoring.gate_trials import gate_outcomes

RUNS = 1000

if __name__ == "__main__":
    same, edge, worse = (gate_outcomes(n * MARGIN, runs=RUNS, seed=1) for n in range(3))
    for name, shares in {"no loss": same, "the margin": edge, "twice the margin": worse}.items():
        print(f"{name:<18}", ", ".join(f"{what} {share:.1%}" for what, share in shares.items()))
    if same["fail"] > 0.05 or same["pass"] < 0.8 or worse["pass"] > 0.05:
        sys.exit("A target was missed.")
