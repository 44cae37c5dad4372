# %% [markdown]
# # Lesson 17: Sampling
#
# **Is it better to ask again than to reflect?**
#
# In lesson 4, a judge flagged a solution and a retry mended it. There is a simpler way to spend more tokens: ask the same question several
# times, and pick one answer. Today you write the step that makes those answers differ, two ways to pick, and the ceiling on any picker.
# Then you hold them against reflection and against a larger model, at equal cost, and see what picking does to a judge's score.
#
# *About 55 minutes. You need lesson 4, and lesson 5's intervals. Every cell replays real replies to our practice problems, even if you have
# set a live model. SmolLM2-1.7B solves, and the larger SmolLM3-3B judges.*

# %%
# Make sure that this notebook runs on a Python that has the course installed.
import sys

try:
    import autograder
except ImportError as error:
    raise SystemExit(
        f"judgelab is not installed in this Python ({sys.executable}): {error}.\n"
        "Start with `make lab`, or choose the kernel in the course's .venv folder.\n"
        "Or install it here: run %pip install with the path of the course's folder,\n"
        "or with git+ and the address of its repository."
    ) from None

# %%
from collections import Counter
from fractions import Fraction
from math import comb, exp

from autograder import check, ready
from judgelab import Chat, load_problems, plots, show
from judgelab.labs.probes import load_samples, load_token_choices

# %%
from itertools import combinations
from statistics import fmean

import pandas as pd  # for the tables of results

from judgelab.datasets.public import gsm8k_solutions
from judgelab.methods.generate import extract_answer
from judgelab.pipeline import run_all, tokens_by_step
from judgelab.stats import bounded_mean, mean_interval

# %% [markdown]
# ## Why two answers differ
#
# A model writes one token at a time. At each place it gives every token a probability, which an API reports as its logarithm, the
# **log-probability**. So far we have always taken the likeliest token. That is called **greedy** decoding, or temperature 0.
#
# **Predict:** here is a greedy solution, and it is wrong. At which word does it go astray?

# %%
greedy, places = load_token_choices()  # the likeliest tokens at each place of the reply
show(Chat(greedy.messages[1:]))

fork = next(place for place in places if max(place, key=place.get) == "Therefore")
print("The likeliest tokens at the start of the third line, with their log-probabilities:")
print({token: round(logprob, 2) for token, logprob in list(fork.items())[:5]})


# %% [markdown]
# "Therefore" ends the work before the students get their badges. It was the likeliest token, but `exp` of its log-probability is under a half, so
# the model was not sure. If we *draw* a token by chance, the solution may go another way. The **temperature** says how boldly to draw.

# %% [markdown]
# ### Task 1: `token_chances`
#
# *Medium, about 4 minutes, 2 points*
#
# Turn log-probabilities into the chances of a draw.

# %%
def token_chances(logprobs: dict[str, float], temperature: float) -> dict[str, float]:
    """Return each token's chance of being drawn at this temperature. The chances add up to 1.

        a token's weight = exp(its log-probability / temperature)
        its chance       = its weight / the sum of all the weights

    There is at least one token, and the temperature is above 0. It may be as low as 0.001,
    where those weights can all be too small for a float, and your function must still work.
    """
    ### BEGIN SOLUTION
    highest = max(logprobs.values())
    weights = {token: exp((value - highest) / temperature) for token, value in logprobs.items()}
    total = sum(weights.values())
    return {token: weight / total for token, weight in weights.items()}
    ### END SOLUTION


# %%
check("token_chances", points=2)


# %% [markdown]
# For a hint, run `autograder hint token_chances`.

# %% [markdown]
# Even a token with a tiny chance is drawn now and then, and a solution has many places at which that can happen. **Top-p** drops the
# unlikely tail before the draw. The tokens that are left are called the **nucleus**.

# %% [markdown]
# ### Task 2: `nucleus`
#
# *Medium, about 5 minutes, 2 points*
#
# Cut the tail.

# %%
def nucleus(chances: dict[str, float], top_p: float) -> dict[str, float]:
    """Return the fewest tokens whose chances add up to `top_p` or more, with their new chances.

    Take the likeliest token first. Of equals, take the one that comes first in `chances`.
    Then rescale the kept chances, so that they add up to 1. `top_p` is above 0, and at most 1.
    If rounding leaves the sum of all the chances just short of it, keep every token.

    >>> nucleus({"b": 0.25, "a": 0.5, "c": 0.25}, 0.6) == {"a": 2 / 3, "b": 1 / 3}
    True
    """
    ### BEGIN SOLUTION
    kept: dict[str, float] = {}
    total = 0.0
    for token in sorted(chances, key=lambda token: -chances[token]):
        kept[token] = chances[token]
        total += chances[token]
        if total >= top_p:
            break
    return {token: chance / total for token, chance in kept.items()}
    ### END SOLUTION


# %%
check("nucleus", points=2)

# %% [markdown]
# For a hint, run `autograder hint nucleus`.

# %% [markdown]
# **Predict:** as the temperature rises, what happens to the chance of "Therefore"? Does a top-p of 0.9 keep more tokens, or fewer?

# %%
if ready("token_chances", "nucleus"):
    leaders, bars = list(fork)[:5], {}
    for temperature in (0.2, 0.7, 1.5):
        chances = token_chances(fork, temperature)
        bars[f"temperature {temperature}"] = {token: chances[token] for token in leaders}
        kept = len(nucleus(chances, 0.9))
        print(f"At temperature {temperature}, a top-p of 0.9 keeps {kept} of {len(fork)} tokens.")
    show(plots.panels(bars, "The chance of each token at the start of the third line"))

    settled = sum(len(nucleus(token_chances(place, 0.7), 0.9)) == 1 for place in places)
    print(f"At temperature 0.7, top-p leaves no choice at {settled} of {len(places)} places.")

# %% [markdown]
# Temperature never changes the order of the tokens, only the gaps. Most places leave no real choice, so a solution's fate is decided at
# a few forks. (We have only the likeliest twenty tokens, as from an API. The real tail is far longer, and counts for more as it gets hotter.)
#
# ## Ask again, and vote
#
# We drew eight solutions to each problem, at temperature 0.7 with no top-p. Each is a **sample**. Here are the numbers that they ended in.

# %%
samples = load_samples()  # a list of eight for each problem
problems = load_problems("practice", limit=len(samples))
for problem, own in zip(problems[:5], samples, strict=False):
    print(f"Gold: {problem.gold!s:5} Samples:", ", ".join(str(one.answer) for one in own))


# %% [markdown]
# The second row is the museum trip, and chance did not save it. But there are many ways to be wrong, and one way to be right. So wrong answers tend to scatter, and the right one can win a vote without
# having most of the votes. This is known as a **majority vote**, or as **self-consistency**. It needs no judge.

# %% [markdown]
# ### Task 3: `commonest_answer`
#
# *Easy, about 3 minutes, 2 points*
#
# Count the votes.

# %%
def commonest_answer(answers: list[Fraction | None]) -> Fraction | None:
    """Return the number that most samples gave, even if fewer than half did.

    None marks a sample that stated no number, and it has no vote. Of numbers with equally many
    votes, return the one that comes first in `answers`. Return None if nobody votes.
    """
    ### BEGIN SOLUTION
    votes = Counter(answer for answer in answers if answer is not None)
    return votes.most_common(1)[0][0] if votes else None
    ### END SOLUTION


# %%
check("commonest_answer", points=2)


# %% [markdown]
# For a hint, run `autograder hint commonest_answer`.

# %% [markdown]
# No way of picking can find a right answer that nobody gave. That ceiling is **pass@k**: the chance that at least one of k samples is right.
# It is what you would score if you could pick with the answer key.
#
# You could estimate it from the first k samples alone, but that wastes the others. You could take the share `p` that are right, and work out
# `1 - (1 - p) ** k`, but that is too low on average, because it may pick the same wrong sample twice. The **unbiased** way, which is right on
# average, is to look at every choice of k different samples from the n that you have. There are `comb(n, k)` such choices.

# %% [markdown]
# ### Task 4: `pass_at_k`
#
# *Medium, about 5 minutes, 2 points*
#
# Count the choices, without listing them.

# %%
def pass_at_k(n: int, right: int, k: int) -> float:
    """Return the chance that at least one of k samples is right.

    You drew n samples of one problem, and `right` of them were right. Of all the ways to choose
    k different samples from those n, return the share that holds a right one.
    1 <= k <= n <= 2000, and 0 <= right <= n.
    """
    ### BEGIN SOLUTION
    return 1 - comb(n - right, k) / comb(n, k)
    ### END SOLUTION


# %%
check("pass_at_k", points=2)

# %% [markdown]
# For a hint, run `autograder hint pass_at_k`.

# %% [markdown]
# We measure the vote in the same way, on every choice of N from a problem's eight samples.
#
# **Predict:** is one sample as good as the greedy solution? How near to the ceiling does a vote of eight come?

# %%
SIZES = range(1, 9)


def on_average(measure, size):
    """Return, for each problem, the mean of `measure` over every choice of `size` samples."""
    return [fmean(map(measure, combinations(own, size))) for own in samples]


def vote_is_right(chosen):
    winner = commonest_answer([one.answer for one in chosen])
    return any(one.right and one.answer == winner for one in chosen)


if ready("commonest_answer", "pass_at_k"):
    vote = {n: on_average(vote_is_right, n) for n in SIZES}
    rights = [sum(one.right for one in own) for own in samples]
    ceiling = {n: [pass_at_k(8, right, n) for right in rights] for n in SIZES}
    print(f"The share right, of {len(samples)} problems, with its 95% interval:")
    first_tries = [one.outcome.first == one.outcome.gold for one in run_all(problems, "default")]
    ways = {"Greedy": first_tries, "One sample": vote[1], "Vote of 8": vote[8]}
    for name, marks in (ways | {"pass@8": ceiling[8]}).items():
        print(f"{name:11} {bounded_mean(marks):.0%}")


# %% [markdown]
# **Sampling costs accuracy first**, because a draw also takes worse turns than the greedy one. The vote wins that back, and no more.
# Yet the ceiling is far higher: the model *can* solve many problems that it does not *usually* solve. A vote finds only what it usually says, so an error
# that it keeps making wins the vote too. To get nearer the ceiling, the picker must know something.
#
# ## Let a judge pick
#
# The larger model read each sample, and was asked "Is that solution correct? Reply with only Yes or No." A sample's **score** is the
# chance that it gave to Yes, against No. To keep the sample with the highest score is called **best-of-N**. A judge that is used in this way
# is often called a **verifier**, or a reward model.

# %% [markdown]
# ### Task 5: `best_of_n`
#
# *Easy, about 4 minutes, 2 points*
#
# Pick by the score.

# %%
def best_of_n(answers: list[Fraction | None], scores: list[float | None]) -> int | None:
    """Return the index of the sample that the judge scored highest.

    Sample i gave the number `answers[i]`, and got `scores[i]`, which is from 0 to 1. Pass over
    a sample that has no number or no score, which is marked None. Of equal scores, the first
    wins. Return None if no sample is left.
    """
    ### BEGIN SOLUTION
    usable = {
        index: score
        for index, (answer, score) in enumerate(zip(answers, scores, strict=True))
        if answer is not None and score is not None
    }
    return max(usable, key=lambda index: usable[index], default=None)
    ### END SOLUTION


# %%
check("best_of_n", points=2)


# %% [markdown]
# For a hint, run `autograder hint best_of_n`.

# %% [markdown]
# Suppose that you ship this, and watch the picked samples' mean score on a dashboard. You have no answer key there.
#
# **Predict:** as N grows, which rises further: the judge's score for its pick, or the share of its picks that are right?

# %%
def picked(chosen):
    index = best_of_n([one.answer for one in chosen], [one.score for one in chosen])
    return None if index is None else chosen[index]


def pick_is_right(chosen):
    return (pick := picked(chosen)) is not None and pick.right


def score_of_pick(chosen):
    return pick.score if (pick := picked(chosen)) else 0


def differences(these, those):
    return [this - that for this, that in zip(these, those, strict=True)]


if ready("best_of_n", "ceiling"):
    best = {n: on_average(pick_is_right, n) for n in SIZES}
    believed = {n: on_average(score_of_pick, n) for n in SIZES}
    ways = {"best-of-N": best, "the judge's score": believed, "vote": vote, "pass@N": ceiling}
    lines = {name: {n: fmean(way[n]) for n in SIZES} for name, way in ways.items()}
    labels = "N, the number of samples", "share right, or mean score"
    show(plots.curves(lines, "What more samples buy", labels, span=(0, 1)))

    score_rise, true_rise = differences(believed[8], believed[1]), differences(best[8], best[1])
    ahead = mean_interval(differences(score_rise, true_rise))
    print("From one sample to the best of eight, with 95% intervals:")
    print(f"The judge's score rises by {mean_interval(score_rise):.2f}.")
    print(f"The share right rises by   {mean_interval(true_rise):.2f}.")
    print(f"So the score runs ahead by {ahead:.2f}, worked out before rounding.")

# %% [markdown]
# The judge helps: its picks are right more often than a single sample. But it is too kind from the start, and **its score rises further than the truth does**.
# A score is part truth and part error, and taking the highest selects for both. Even where all eight are wrong, more samples give the judge more to like. This is **over-optimisation**, and your dashboard would show it as progress.
#
# **Predict:** this is the wrong pick that the judge was surest of, where it had a right sample to choose. What did it overlook?

# %%
if ready("best_of_n", "best"):
    missed = [own for own in samples if any(one.right for one in own) and not pick_is_right(own)]
    worst = max(missed, key=score_of_pick)
    show(Chat(picked(worst).chat.messages[1:]))
    rival = max((one for one in worst if one.right), key=lambda one: one.score)
    print(f"Its score: {picked(worst).score:.3f}.")
    print(f"The best sample with the right number, {rival.answer}, scored {rival.score:.3f}.")
    print(f"The judge passed over a right sample in {len(missed)} of {len(samples)} problems.")


# %% [markdown]
# The method is sound, and the first product is wrong: 260 times 35 is 9,100. A judge that must answer in one token has no room to do the sum, so tidy
# work with a wrong sum can score as high as right work.
#
# ## At equal cost
#
# More samples cost more, and the judge has to read every one. So put tokens on the axis, and add lesson 4's two routes: the reflection
# pipeline, and the larger model answering alone. We also add lesson 2's small model that judges itself, and retries. We count all tokens, read and written.
#
# **Predict:** with the tokens that reflection spends, which route is right most often?

# %%
def cost_and_marks(results):
    cost = sum(tokens_by_step(results).values()) / len(results)
    return cost, [one.outcome.final == one.outcome.gold for one in results]


if ready("best_of_n", "best"):
    results, by_itself = (list(run_all(problems, name)) for name in ("default", "self_plain"))
    solving = fmean(one.solver_tokens for own in samples for one in own)
    judging = fmean(one.judge_tokens for own in samples for one in own)
    budget, reflected = cost_and_marks(results)
    alone = [one.baseline_answer == one.outcome.gold for one in results]
    singles = {  # each route's tokens for a problem, and its marks
        "reflection": (budget, reflected),
        "small model, greedy": (tokens_by_step(results)["generate"] / len(results), first_tries),
        "small model reflects": cost_and_marks(by_itself),
        "larger model alone": (fmean(one.baseline.tokens for one in results), alone),
    }
    votes = {f"vote of {n}": (n * solving, vote[n]) for n in SIZES}
    picks = {f"best of {n}": (n * (solving + judging), best[n]) for n in SIZES}
    ways = {"best-of-N": picks.values(), "vote": votes.values()}
    ways |= {name: [route] for name, route in singles.items()}
    lines = {name: {cost: fmean(marks) for cost, marks in way} for name, way in ways.items()}
    show(plots.curves(lines, "Right answers against cost", ("tokens a problem", "share right")))

    routes, rows = singles | votes | picks, []
    for name in [*singles, "vote of 4", "best of 2", "best of 8"]:
        cost, marks = routes[name]
        lead = mean_interval(differences(marks, first_tries))
        rows.append((name, round(cost), fmean(marks), lead.value, lead.low, lead.high))
    columns = ["route", "tokens", "right", "lead over greedy", "low", "high"]
    at_cost = pd.DataFrame(rows, columns=columns)
    print("A vote of 4 and the best of 2 cost about as much as reflection. Intervals are paired.")
    show(at_cost.round(2))

# %% [markdown]
# For the same tokens, reflection beats asking again by far. But that pipeline's retries are written by the larger model, and the samples by the small one.
# **Left to itself, the small model gains nothing that we can show, either way**: it never mends its own answer, and a vote of its samples is no better than one greedy call.
# Even the best of eight, with the larger model as its judge, has an interval that includes no gain. Once again, the larger model alone is right most often, for about the
# tokens of one small call.
#
# This is one small model at one temperature. Published votes do beat greedy decoding, with far larger models and 40 samples. So measure it, against greedy, before you pay for it.
#
# A token is a rough measure of cost. The larger model's are dearer, and a provider may charge less for a prompt that it has just read.
# Samples can also be drawn all at once, while a retry has to wait for its verdict. Put in your own prices before you choose.
#
# ## With a trained verifier
#
# Our judge was only asked. The authors of GSM8K *trained* a verifier, and let it pick among 100 samples of GPT-3. They published one
# solution to each test problem from each of four solvers: GPT-3 with 6 and with 175 billion weights, each alone and with the verifier.
#
# **Predict:** which is worth more, the verifier or a model that is about 30 times as large? And would a vote of all four beat the best of them?

# %%
solvers = gsm8k_solutions()
if solvers and ready("commonest_answer", "pass_at_k"):
    scored = {name: [one.right for one in own] for name, own in solvers.items()}
    strongest_first = sorted(solvers, key=lambda name: -sum(scored[name]))  # so it wins a tie
    voted, any_right = [], []
    for four in zip(*(solvers[name] for name in strongest_first), strict=True):
        right_by_answer = [(extract_answer(one.text), one.right) for one in four]
        winner = commonest_answer([answer for answer, _ in right_by_answer])
        voted.append((winner, True) in right_by_answer)
        any_right.append(pass_at_k(4, sum(one.right for one in four), 4))
    names = ["6B alone", "6B with the verifier", "175B alone", "175B with the verifier"]
    names += ["a vote of the four", "any of the four"]
    named = zip(names, [*scored.values(), voted, any_right], strict=True)
    shares = {f"{name} ({sum(own):.0f})": bounded_mean(own) for name, own in named}
    title = f"Right answers to GSM8K's {len(voted):,} test problems"
    show(plots.intervals(shares, title, "share right, with its 95% interval"))

# %% [markdown]
# The verifier adds more than the larger model does: with it, the small GPT-3 beats the large one. That took training, and 100 samples for
# each problem, so it is no saving in tokens. A vote of the four adds almost nothing to the best of them, since the other three are so much weaker. The last row is the
# ceiling for any picker among these four.
#
# ## What to remember
#
# - Temperature sets how far a draw strays from the likeliest token, and top-p cuts off the tail. A vote needs samples that differ.
# - pass@k is a ceiling, and not a result: it picks with the answer key. Estimate it from every choice of k among your n samples.
# - A vote finds what a model usually says. Best-of-N finds what a judge likes.
# - Never measure picked answers with the judge that picked them.
# - Compare routes at equal cost, and include the larger model alone.
#
# ## Interview questions
#
# <details><summary>A model's card says pass@100 is 90%. What will your users get?</summary>
#
# About its pass@1, unless something picks for them. pass@100 assumes a picker that is never wrong. Tests of code come close to that.
# A vote or a judge gets only part of the way, and you pay for all 100 samples.
#
# </details>
#
# <details><summary>You raise N from 4 to 64, and the reward model's mean score climbs. Is the product better?</summary>
#
# That cannot tell you. The highest of 64 scores is above the highest of 4 even if the scores are noise. Label a random sample of the picks
# at each N, and keep the N at which the labels stop improving. Read the wrong picks with the highest scores, to see what is being rewarded.
#
# </details>
#
# <details><summary>When would you vote, and when would you use a judge?</summary>
#
# A vote needs answers that can be compared, such as numbers or classes, and a model that is right more often than it makes any one error.
# A judge also works on free text, and can find a rare right answer, but it costs a call for each sample and has errors of its own. You can
# join the two, by adding up the scores of the samples that give each answer.
#
# </details>
#
# ## Sources
#
# - Ari Holtzman and others, [*The Curious Case of Neural Text Degeneration*](https://arxiv.org/abs/1904.09751) (2019), for top-p.
# - Xuezhi Wang and others, [*Self-Consistency Improves Chain of Thought Reasoning in Language Models*](https://arxiv.org/abs/2203.11171) (2022), for the vote.
# - Mark Chen and others, [*Evaluating Large Language Models Trained on Code*](https://arxiv.org/abs/2107.03374) (2021), for the unbiased pass@k.
# - Karl Cobbe and others, [*Training Verifiers to Solve Math Word Problems*](https://arxiv.org/abs/2110.14168) (2021), for the verifier and the
#   four solvers' marked solutions. With their smaller model, more samples helped up to 400, and then did harm.
# - Leo Gao, John Schulman and Jacob Hilton, [*Scaling Laws for Reward Model Overoptimization*](https://arxiv.org/abs/2210.10760) (2022), for how a
#   score and the truth part as N grows.
# - `data/README.md` says how our samples and scores were recorded.
#
# Next: **18_retrieval**, which gives the model something to read before it answers.
