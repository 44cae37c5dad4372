# %% [markdown]
# # Lesson 18: Retrieval
#
# **Does retrieval help, and which part failed?**
#
# A model cannot know your company's handbook. So a **retriever** finds a few passages, and the model answers from them. That is
# retrieval-augmented generation, or **RAG**. When its answer is wrong, there are two suspects, and each needs a different fix. Today you
# write a retriever, measure it, and give each error to the part that made it. Then you see whether a judge could have done that for you.
#
# *About 55 minutes. You need lesson 4's paired test and lesson 5's intervals. Every cell replays recorded replies of SmolLM3-3B, even if
# you have set a live model.*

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
import math
from collections import Counter
from statistics import fmean

from autograder import check, ready
from judgelab import plots, show
from judgelab.labs import almanac
from judgelab.labs.almanac import words
from judgelab.methods.rescore import fixed_and_broken, mcnemar_p
from judgelab.stats import rate

# %%
import pandas as pd  # for the tables of results

# %% [markdown]
# ## A floor and a yardstick
#
# Our corpus is the almanac of an invented island, so a right answer cannot come from the model's memory. It has twelve subjects, with eight
# one-sentence passages on each. A model wrote them, and the questions. Each question has one **source**, the passage that answers it. A **plain** question uses its source's words, a
# **reworded** one names the same subject but asks in other words, and an **inference** needs a small step, such as a sum. An answer is right if it holds the expected word or number.
#
# Before you build anything, ask each question twice: with no passage, and with its source alone, as a perfect retriever would give it.
#
# **Predict:** the model may say "unknown". With no passage, how often does it?

# %%
passages, questions = almanac.load_passages(), almanac.load_questions()
sources = [{question.source} for question in questions]
print(f"{len(passages)} passages and {len(questions)} questions. One of each kind:")
for question in questions[4], questions[3], questions[0]:
    print(f"\n{question.kind}: {question.text}\n  {passages[question.source]}")


def are_right(answers):
    return [question.is_right(answer) for question, answer in zip(questions, answers, strict=True)]


unaided = almanac.answers_from(questions, [[] for _ in questions])
with_source = are_right(almanac.answers_from(questions, [[q.source] for q in questions]))
unknown = sum("unknown" in words(answer) for answer in unaided)
print(f"\nWith no passage, {sum(are_right(unaided))} are right, and {unknown} are 'unknown'.")
print(f"With the source alone, {sum(with_source)} are right.")


# %% [markdown]
# The first run is the **floor**: what the model gets by memory and luck. Here that is nothing, and it would rather make something up than say "unknown".
# On a public corpus the floor can be high, and hide a useless retriever. The second run is the
# **yardstick**. What the model gets wrong there, a better retriever is unlikely to mend.
#
# ## Write a retriever
#
# **BM25** is the usual first retriever, and needs no model. It scores a passage by the words that it shares with the question, on three rules:
#
# - A rare word says more than a common one. Its weight is called the **inverse document frequency**.
# - A word's second appearance in a passage adds less than its first.
# - A long passage shares words by chance, so its matches count for less.

# %% [markdown]
# ### Task 1: `word_weights`
#
# *Easy, about 4 minutes, 2 points*
#
# The first rule. The set-up cell has imported `words`: `words("The ferry's 2 decks")` is `['the', 'ferry', 's', '2', 'decks']`.

# %%
def word_weights(passages: list[str]) -> dict[str, float]:
    """Return the weight of each word that is in any passage. `words(text)` lists a text's words.

    With N passages, of which n have the word at least once:

        weight = math.log(1 + (N - n + 0.5) / (n + 0.5))

    >>> weights = word_weights(["The ferry", "the tram, the"])
    >>> round(weights["the"], 2), round(weights["tram"], 2)
    (0.18, 0.69)
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check("word_weights", points=2)


# %% [markdown]
# For a hint, run `autograder hint word_weights`.

# %% [markdown]
# ### Task 2: `bm25_scores`
#
# *Medium, about 10 minutes, 3 points*
#
# The other two. The formula's numbers come from BM25's two settings, at their usual values: `k1` = 1.2 for repeats, and `b` = 0.75 for length.

# %%
def bm25_scores(question: str, passages: list[str]) -> list[float]:
    """Return each passage's BM25 score for the question, in the order of `passages`.

    A score is a sum over the words that the question and the passage share. A word counts once,
    however often the question has it. With its weight from `word_weights(passages)`, it adds:

        weight * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / mean_length))

    `count` is how often the passage has the word. `length` is the number of words in the passage,
    with repeats, and `mean_length` is the mean of that over all the passages.
    There is at least one passage, and each has at least one word. Do not round.
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check("bm25_scores", points=3)


# %% [markdown]
# For a hint, run `autograder hint bm25_scores`.

# %% [markdown]
# ### Task 3: `top_passages`
#
# *Easy, about 2 minutes, 1 point*
#
# Short passages often tie. Floats can make two equal scores differ in their last digit, so round them. Otherwise that digit decides what the model reads.

# %%
def top_passages(scores: list[float], k: int) -> list[int]:
    """Return the indices of the `k` highest scores, the highest first.

    Compare the scores after `round(score, 6)`. Of equals, the lower index comes first.
    A score of 0 ranks like any other. `k` is 0 or more, and may exceed the number of scores.

    >>> top_passages([0.3, 0.9, 0.1 + 0.2], 2)  # 0.1 + 0.2 is 0.30000000000000004
    [1, 0]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check("top_passages", points=1)

# %% [markdown]
# For a hint, run `autograder hint top_passages`.

# %% [markdown]
# **Predict:** the question is "Who invented Tarvel cheese?", and its source says who "came up with" it. Will the source come first?

# %%
RETRIEVER = "word_weights", "bm25_scores", "top_passages"
if ready(*RETRIEVER):
    rankings = [top_passages(bm25_scores(q.text, passages), len(passages)) for q in questions]
    question = questions[21]
    scores = bm25_scores(question.text, passages)
    for at in rankings[21][:6]:
        print(f"{scores[at]:5.2f} {'source' if at == question.source else '':6} {passages[at]}")


# %% [markdown]
# BM25 knows only spellings. A look-alike about butter has the rare word "invented", and wins.
#
# ## Measure it without a model
#
# **Recall@k** is the share of a question's sources that are among the first k passages. Ours have one source each, so it is simply
# how often the source was found. Real questions may need several.

# %% [markdown]
# ### Task 4: `recall_at_k`
#
# *Easy, about 3 minutes, 2 points*
#
# Write it for any number of sources.

# %%
def recall_at_k(rankings: list[list[int]], sources: list[set[int]], k: int) -> float:
    """Return the share of a question's sources that are in its top `k`, as a mean over questions.

    Question i has the passages `rankings[i]`, the best first and none twice, and needs those in
    `sources[i]`. There is at least one question, and each has at least one source.
    `k` is 1 or more, and may exceed the length of a ranking.

    >>> recall_at_k([[4, 7, 2], [5, 1, 8]], [{7}, {5, 8}], 2)  # the mean of 1/1 and 1/2
    0.75
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check("recall_at_k", points=2)

# %% [markdown]
# For a hint, run `autograder hint recall_at_k`.

# %% [markdown]
# **Predict:** which kind of question is hardest for the retriever?

# %%
if ready(*RETRIEVER, "recall_at_k"):
    lines = {}
    for kind in ("plain", "reworded", "inference"):
        own = [at for at, question in enumerate(questions) if question.kind == kind]
        theirs = [rankings[at] for at in own], [sources[at] for at in own]
        lines[kind] = {k: recall_at_k(*theirs, k) for k in range(1, 11)}
    show(plots.curves(lines, "How often the source is found", ("k", "recall@k"), span=(0, 1)))
    for k in (1, 3, 8):
        print(f"Recall@{k} over all the questions: {recall_at_k(rankings, sources, k):.0%}")


# %% [markdown]
# A test set of plain questions would call this retriever perfect. That is a real trap: a model that writes a question from a passage
# tends to borrow its words, and your users have never seen the passage. Our curves draw together at eight only because each subject has eight passages.
#
# Recall costs no calls, so try an idea of your own. This one cuts each word to four letters, so that "moths" matches "moth".
# Edit `rewrite`: you might drop words such as "the" and "who". Marks do not depend on it.

# %%
def rewrite(text):
    return " ".join(word[:4] for word in words(text))


if ready(*RETRIEVER, "recall_at_k"):
    rewritten = [rewrite(passage) for passage in passages]
    mine = [top_passages(bm25_scores(rewrite(q.text), rewritten), 3) for q in questions]
    found = [q.source in ranking[:3] for q, ranking in zip(questions, rankings, strict=True)]
    found_by_mine = [q.source in top for q, top in zip(questions, mine, strict=True)]
    gained, lost = fixed_and_broken(found, found_by_mine)
    print(f"Recall@3 was {recall_at_k(rankings, sources, 3):.0%},", end=" ")
    print(f"and is {recall_at_k(mine, sources, 3):.0%} with your rewrite.")
    print(f"It gained {gained} and lost {lost}: p = {mcnemar_p(gained, lost):.2g}.")

# %% [markdown]
# Expect little, or even a small fall. Most misses use other *words*, such as "invented" for "came up with", and no rule of spelling mends that. It takes a retriever that
# compares meanings, by **embeddings**. If one of many ideas does look good, test it on new questions.
#
# ## Does it help?
#
# **What is recorded:** the model's answers with no passage, with the source alone, and with the top 1, 3 and 8 of the BM25 above, best first.
# Your rewrite will pick other passages, and `answers_from` then says that it has no reply. To ask a model of your own, send it
# `almanac.answer_chat(question, indices).messages`, as in lesson 1.
#
# **Predict:** the top 8 nearly always hold the source. Will they do as well as the source alone?

# %%
if ready(*RETRIEVER):
    answers = {k: almanac.answers_from(questions, [r[:k] for r in rankings]) for k in (1, 3, 8)}
    right = {"no passage": are_right(unaided)}
    right |= {f"top {k}": are_right(own) for k, own in answers.items()}
    right["source alone"] = with_source
    shares = {name: rate(sum(own), len(own)) for name, own in right.items()}
    show(plots.intervals(shares, "Right answers", "share, with its 95% interval", span=(0, 1)))

    rows = []
    for other in ("no passage", "top 1", "top 8", "source alone"):
        only_other, only_top_3 = fixed_and_broken(right["top 3"], right[other])
        rows.append((other, only_top_3, only_other, mcnemar_p(only_other, only_top_3)))
    columns = ["top 3 against", "only top 3 is right", "only the other is right", "McNemar p"]
    paired = pd.DataFrame(rows, columns=columns)
    show(paired.round(3))


# %% [markdown]
# Retrieval helps, beyond any doubt. But it stays well short of the source alone, and these questions cannot tell one k from another, though
# recall rose a great deal. The bars and the test treat the questions as independent. Ours share twelve subjects, so the real doubt may be larger.
#
# ## Which part failed?
#
# Accuracy does not say what to mend. So put two questions to each wrong answer. Was the source among the passages? And can the model answer
# from the source alone?
#
# | | right with the source alone | wrong even then |
# | --- | --- | --- |
# | **source missed** | **retrieval**: mend the retriever | **both**: neither fix is enough by itself |
# | **source found** | **distraction**: show fewer or better passages | **generation**: mend the prompt or the model |

# %% [markdown]
# ### Task 5: `split_errors`
#
# *Easy, about 3 minutes, 2 points*
#
# Count the four.

# %%
def split_errors(right: list[bool], found: list[bool], with_source: list[bool]) -> dict[str, int]:
    """Count the wrong answers by the part that failed.

    For question i, `right[i]` says whether the answer from the retrieved passages is right,
    `found[i]` whether its source was among them, and `with_source[i]` whether the model is right
    when it is given the source alone. A right answer is no error, whatever else holds.

    Return a dict that always has these four keys, each with its count of wrong answers:
        "retrieval"    not found, and right with the source alone
        "both"         not found, and wrong with the source alone
        "distraction"  found, and right with the source alone
        "generation"   found, and wrong with the source alone
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check("split_errors", points=2)

# %% [markdown]
# For a hint, run `autograder hint split_errors`.

# %% [markdown]
# **Predict:** as k grows, which count falls, and which rises?

# %%
if ready(*RETRIEVER, "split_errors"):
    splits = {}
    for k in answers:
        in_top = [q.source in ranking[:k] for q, ranking in zip(questions, rankings, strict=True)]
        splits[f"top {k}"] = split_errors(right[f"top {k}"], in_top, with_source)
    errors = pd.DataFrame(splits).T.rename_axis("passages").reset_index()
    show(errors.assign(total=[sum(split.values()) for split in splits.values()]))

# %% [markdown]
# More passages do not remove the errors so much as move them: the source arrives, but with more to distract from it. (The top 1 cannot distract,
# since a found source is then alone.) A count says where to look, so now read some.
#
# **Predict:** for each of these three, name the part that failed before you unfold the answer.

# %%
if ready(*RETRIEVER):
    for at in (62, 36, 55):
        question = questions[at]
        show(almanac.answer_chat(question, rankings[at][:3]).assistant(answers[3][at]))
        alone = almanac.answers_from([question], [[question.source]])[0]
        print(f"The source: {passages[question.source]}")
        print(f"Expected: {question.accepted[0]}. From the source alone, it said: {alone}")
    wrong = [at for at, is_right in enumerate(right["top 3"]) if not is_right]
    print("\nMore wrong ones, to read in the same way:", *wrong[:12])


# %% [markdown]
# <details class="lesson-only"><summary>Which part failed in each?</summary>
#
# The first is **retrieval**. The source never says "top speed", and a passage on the bus does. The model could have said "unknown", and gave the bus's
# speed. So a miss often looks like a confident answer, with a passage to cite.
#
# The second is **distraction**. The source is there, and alone it is enough. But a model that can only just do a sum may be tipped by any change to its prompt.
#
# The third is **generation**. The model copies a number where it should subtract. Our prompt forbids an explanation, so the first thing to try is room to reason.
#
# </details>
#
# ## Could a judge have told you?
#
# All of that took a known source for each question, and real traffic has none. So teams ask a judge, passage by passage, whether it is
# **relevant**: whether it gives what the question needs. Here you have both, so you can measure the judge. We asked it about each question's top 3.
#
# Most passages are not relevant, so a judge that always said No would agree with most labels. Use two rates. **Precision** is the
# share of the passages it accepts that are sources. Its **recall** is the share of the sources it saw that it accepts.

# %% [markdown]
# ### Task 6: `relevance_rates`
#
# *Medium, about 4 minutes, 2 points*
#
# This recall is the judge's, so keep the retriever's misses out of it.

# %%
def relevance_rates(
    verdicts: list[dict[int, bool | None]], sources: list[set[int]]
) -> tuple[float | None, float | None]:
    """Return a judge's (precision, recall), with the passages of all questions counted together.

    `verdicts[i]` maps each passage that was judged for question i to True (relevant), False, or
    None (unreadable). Only True accepts a passage. `sources[i]` holds the truly relevant ones.

        precision = accepted sources / all accepted passages
        recall    = accepted sources / all sources that were judged

    A source that the judge never saw counts nowhere. A rate whose denominator is 0 is None.
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check("relevance_rates", points=2)

# %% [markdown]
# For a hint, run `autograder hint relevance_rates`.

# %% [markdown]
# **Predict:** you estimate recall@3 as the share of questions for which the judge accepts some passage. Is that too high, or too low?

# %%
if ready(*RETRIEVER, "split_errors", "relevance_rates"):
    verdicts = almanac.judge_relevance(questions, [ranking[:3] for ranking in rankings])
    precision, recall = relevance_rates(verdicts, sources)
    print(f"The judge's precision is {precision:.0%}, and its recall is {recall:.0%}.")
    ways = {
        "the sources": [q.source in said for q, said in zip(questions, verdicts, strict=True)],
        "the judge": [True in said.values() for said in verdicts],
    }
    rows = []
    for name, seems_found in ways.items():
        print(f"Recall@3 by {name}: {rate(sum(seems_found), len(seems_found)):.0%}")
        rows.append({"found, by": name} | split_errors(right["top 3"], seems_found, with_source))
    diagnoses = pd.DataFrame(rows)
    show(diagnoses)
    both = zip(right["top 3"], *ways.values(), strict=True)
    misled = [by_source != by_judge for is_right, by_source, by_judge in both if not is_right]
    print(f"The judge gives {sum(misled)} of the {len(misled)} errors to the wrong part.")

# %% [markdown]
# The two estimates are close, but partly by luck: the judge's two kinds of error cancel in a total. They do not cancel for a single question. A rejected
# source blames the retriever for the model's error, and an accepted look-alike does the reverse. Note that the judge's row still uses the expected answers
# and the yardstick, which real traffic lacks too.
#
# **Predict:** what do the passages that it wrongly accepts have in common?

# %%
if ready(*RETRIEVER, "split_errors", "relevance_rates"):
    for question, said, answer in zip(questions, verdicts, answers[3], strict=True):
        for at in said:
            if said[at] and at != question.source:
                print(f"{question.text}\n  accepted: {passages[at]}\n  answered: {answer}")
                source = "found" if question.source in said else "missed"
                print(f"  expected: {question.accepted[0]} (the source was {source})")

# %% [markdown]
# Each is about a near namesake: the bus for the tram, or the fair for the festival. In most of them the answer took the same bait. Where the source
# was missed, the judge's Yes hides that, and the model gets the blame. The judge did reject many other look-alikes, so these show how it fails, and not how often. Put look-alikes among the cases on which you test a judge of relevance.
#
# ## What to remember
#
# - Run two baselines first: no passage, and the source alone. They show how much a retriever can add.
# - Measure the retriever by recall@k, which needs no model, on questions in your users' words.
# - Give each error to a part before you mend anything. More passages trade one kind of error for another.
# - A judge of relevance is one more judge. Hold it against known sources before you trust its figure or its diagnosis.
#
# ## Interview questions
#
# <details><summary>A RAG system is right 60% of the time. What do you do first?</summary>
#
# Label the sources of some questions, and answer each from its source alone. If that is right nearly always, work on retrieval, and measure it
# by recall@k. If it is little better, a new retriever will not help: look at the prompt and the model.
#
# </details>
#
# <details><summary>Recall@k rises with k. Why not send fifty passages?</summary>
#
# Each costs tokens and time on every call, and look-alikes mislead the model. Models also use the middle of a long context less well than its ends.
# Choose k by the final answers, with a paired test. Or fetch fifty cheaply, and let a stronger scorer, a reranker, keep a few.
#
# </details>
#
# <details><summary>Your judge accepts a passage that your labels call irrelevant. Is it wrong?</summary>
#
# Read it. In a real corpus several passages often hold the answer, and the labels name only those that someone found. Counting the rest
# as irrelevant understates the judge's precision, and punishes a new retriever for finding what the old one did not.
#
# </details>
#
# ## Sources
#
# - Patrick Lewis and others, [*Retrieval-Augmented Generation for Knowledge-Intensive NLP Tasks*](https://arxiv.org/abs/2005.11401) (2020), for RAG.
#   They retrieve by learned vectors, and fine-tune the system. We only put passages in a prompt.
# - BM25 is from Stephen Robertson and others, *Okapi at TREC-3* (1994). Our weight and settings are those of Lucene's
#   [`BM25Similarity`](https://lucene.apache.org/core/10_2_1/core/org/apache/lucene/search/similarities/BM25Similarity.html).
# - Scott Barnett and others, [*Seven Failure Points When Engineering a Retrieval Augmented Generation System*](https://arxiv.org/abs/2401.05856) (2024),
#   for a finer list of failures. It includes one that our almanac lacks: a question that no passage answers.
# - Nelson Liu and others, [*Lost in the Middle: How Language Models Use Long Contexts*](https://arxiv.org/abs/2307.03172) (2023). Our contexts are
#   too short to test it.
# - Paul Thomas, Seth Spielman, Nick Craswell and Bhaskar Mitra,
#   [*Large Language Models Can Accurately Predict Searcher Preferences*](https://arxiv.org/abs/2309.10621) (2023). Their large judge labelled relevance
#   as accurately as human labellers did, but a mere paraphrase of its prompt changed its accuracy.
#
# To check that an answer keeps to its passages, see **10_faithfulness**.
