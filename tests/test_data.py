"""The bundled problems and recording."""

import re
from fractions import Fraction

import pytest
from conftest import ROOT

from judgelab import load_problems
from judgelab.answers import extract_answer
from judgelab.datasets import sources
from judgelab.labs.probes.pairs import KINDS, load_pairs, perplexities
from judgelab.labs.probes.probing import JUDGES, grade_solutions
from judgelab.models.replay.formats import STEPS
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.numerals import format_number
from judgelab.pipeline.experiment import run_all, summarise


def test_each_gold_answer_follows_from_its_worked_steps():
    problems = sources.practice()
    assert len({problem.question for problem in problems}) == 100
    for problem in problems:
        notes = re.findall(r"<<([\d.+*/() -]+)=([\d.-]+)>>", problem.answer)
        assert len(notes) == problem.answer.count("<<") >= 2
        for sum_, stated in notes:
            exact = re.sub(r"[\d.]+", r"Fraction('\g<0>')", sum_)
            assert eval(exact) == Fraction(stated), problem
        assert Fraction(notes[-1][1]) == problem.gold, problem


def test_the_practice_set_has_errors_to_catch_and_a_judge_that_catches_some():
    outcomes = [result.outcome for result in run_all(sources.practice())]
    wrong = [outcome.verdict is False for outcome in outcomes if outcome.first != outcome.gold]
    right = [outcome.verdict is False for outcome in outcomes if outcome.first == outcome.gold]
    assert len(wrong) >= 15
    assert sum(wrong) / len(wrong) > max(1 / 3, sum(right) / len(right))


@pytest.mark.parametrize("source", ["practice", "gsm8k"])
def test_the_reference_sends_the_recorded_prompts_and_gets_every_recorded_reply(source, request):
    if source == "gsm8k":
        request.getfixturevalue("gsm8k")
    recording = open_pipeline_recording("default")
    for result in run_all(load_problems(source, recorded=True)):
        claimed = format_number(extract_answer(result.calls[0].reply)) or "no number"
        claimed = recording.header.claimed.get(f"{source} {result.problem.index}", claimed)
        expected = [recording.header.system]
        for step, reply in zip(STEPS, recording.chain(result.problem), strict=False):
            prompt = recording.header.steps[step].user_turn(result.problem.question, claimed)
            expected += [prompt, reply.content]
        assert [text for _, text in result.outcome.chat.turns] == expected


def test_the_readmes_give_gsm8ks_figures_with_and_without_the_pilots_problems(gsm8k):
    whole = list(run_all(load_problems("gsm8k")))
    unseen = [result for result in whole if result.problem.index not in range(1000, 1030)]
    readme, page = ((ROOT / name).read_text("utf-8") for name in ("README.md", "data/README.md"))
    for results in (whole[:150], whole, unseen):
        run = summarise(results, "gsm8k", "default")
        before, after = (f"{right / run.n:.1%}" for right in (run.right_before, run.right_after))
        assert f"rises from {before} to {after}" in readme
        assert f"| {run.right_before} ({before}) |" in page
        assert f"| {run.right_after} ({after}) |" in page
        assert f"| {run.fixed}, {run.broken} |" in page


def test_no_notebook_or_practice_problem_holds_a_gsm8k_question(gsm8k):
    paths = [*ROOT.glob("solutions/*"), *ROOT.glob("exercises/*"), ROOT / "data/practice.jsonl"]
    text = "".join(path.read_text(encoding="utf-8") for path in paths if path.is_file())
    assert [row["question"] for row in gsm8k if row["question"][:60] in text] == []


@pytest.mark.parametrize("name", ["plain", "self", "self_plain"])
def test_the_other_pairings_judge_the_same_solutions_to_every_practice_problem(name):
    ours, theirs = (list(run_all(sources.practice(), which)) for which in ("default", name))
    assert [r.outcome.chat.replies[0] for r in ours] == [r.outcome.chat.replies[0] for r in theirs]


@pytest.mark.parametrize("judge", JUDGES)
def test_each_judge_has_every_sample_and_every_perplexity(judge):
    for reference in (False, True):
        grades = grade_solutions(judge, reference)
        assert [len(grade.verdicts) for grade in grades] == [5] * 100
        assert all(0 < grade.p_yes < 1 for grade in grades)
    assert all(min(perplexities(judge, pair)) >= 1 for pair in load_pairs(*KINDS))


@pytest.mark.parametrize(("source", "size"), [("practice", 100), ("gsm8k", 150)])
def test_the_baseline_is_the_retrying_model_on_the_generators_prompt(source, size, request):
    if source == "gsm8k":
        request.getfixturevalue("gsm8k")
    steps = open_pipeline_recording("default").header.steps
    results = list(run_all(load_problems(source, limit=size)))
    assert len(results) == size
    for result in results:
        assert result.baseline.model == steps["reflect"].model
        assert result.baseline.request["messages"] == result.calls[0].request["messages"]
        assert result.baseline.request.items() >= steps["generate"].settings.items()
