"""The pipeline against one model that answers alone: replayed, live and recorded."""

import json
from pathlib import Path

import pytest
from helpers import scripted_recording, write_jsonl
from scipy.stats import binomtest
from scripted_endpoint import (
    completion,
    error,
    judgelab,
    number_of,
    problem_file,
    rows,
    run,
    scripted_endpoint,
)

FLAG, ACCEPT = "<answer>wrong</answer>", "<answer>correct</answer>"
RIGHT, WRONG = "Final answer: 2", "Final answer: 3"
# The pipeline's replies, and the baseline's.
CHAINS = {
    "Both are right?": ([WRONG, FLAG, RIGHT], RIGHT),
    "Both are wrong?": ([WRONG, ACCEPT], "=<script>Final answer: 3"),
    "Only the pipeline is right?": ([RIGHT, ACCEPT], "<think>Final answer: 2"),
    "Only the baseline is right?": ([RIGHT, FLAG, WRONG], RIGHT),
    "The baseline again?": ([WRONG, ACCEPT], RIGHT),
    "The baseline was not asked?": ([RIGHT, ACCEPT], None),
}
OWN = ("--problems", "own.jsonl")
KEY = "sk-private-1234567890"


@pytest.fixture
def replayed():
    scripted_recording("b.jsonl", {q: [alone] for q, (_, alone) in CHAINS.items() if alone})
    path = scripted_recording("r.jsonl", {q: chain for q, (chain, _) in CHAINS.items()})
    header, *replies = map(json.loads, path.read_text().splitlines())
    write_jsonl(path, [header | {"baseline": "b.jsonl"}, *replies])
    write_jsonl("own.jsonl", [{"question": question, "answer": 2} for question in CHAINS])
    return (*OWN, "--recording", "r.jsonl")


@pytest.fixture
def big(live):
    """The model "big" is right unless 4 divides the problem's number."""

    def answer(request):
        n = number_of(request)
        is_alone = request["model"] == "big" and len(request["messages"]) == 2
        return is_alone and completion(f"Final answer: {n if n % 4 else -1}", "big")

    live.override = answer
    problem_file(60)
    return live


def test_both_routes_are_counted_on_the_problems_that_the_baseline_has(replayed):
    summary = run(*replayed)
    lead = summary["baseline"].pop("lead")
    assert summary["baseline"] == {
        "model": "scripted-generate",
        "n": 5,
        "right": 3,
        "tokens": 5 * 15,
        "p_value": 1.0,
        "unreadable": 1,
        "only_baseline_right": 2,
        "only_pipeline_right": 1,
        "pipeline_right": 2,
        "pipeline_tokens": 12 * 15,
    }
    assert lead["low"] < 0 < lead["value"] == 1 / 5 < lead["high"]
    assert (summary["n"], summary["right_after"], sum(summary["tokens"].values())) == (6, 3, 210)


def test_the_terminal_the_page_and_the_table_show_it(replayed):
    said = judgelab("run", *replayed, "--out", "out").stdout
    page = Path("out/report.html").read_text("utf-8")
    for text in (said, page):
        assert "The baseline covers 5 of the 6 problems. Answering alone," in text
        assert "got 3 of 5 right" in text
        assert "with 42% of the tokens. This run cannot tell" in text
    assert 'alt="What each route got right' in page
    assert ("<script>" in page, "=&lt;script&gt;Final" in page) == (False, True)
    table = rows("out")
    assert [row["baseline"] for row in table] == ["2", "3", "", "2", "2", ""]
    assert [row["baseline_right"][:1] for row in table] == ["T", "F", "F", "T", "T", ""]
    assert table[1]["baseline_solution"].startswith("'=")


def test_a_baseline_that_covers_the_whole_run_needs_no_caveat(replayed):
    said = judgelab("run", *replayed, "--limit", "5").stdout
    assert "got 3 of 5 right" in said
    assert "covers" not in said


def test_a_recording_replays_without_its_baselines_file_and_says_so(replayed):
    Path("b.jsonl").unlink()
    result = judgelab("run", *replayed, "--json")
    assert json.loads(result.stdout)["baseline"] is None
    assert "b.jsonl is missing" in result.stderr


def test_a_baseline_is_no_pipeline(replayed):
    assert "first answers only" in run(*OWN, "--recording", "b.jsonl", status=2)


def test_live_it_is_asked_only_when_named_and_nothing_is_paid_twice(big):
    steps = (*OWN, "--generator", "small", "--judge", "big")
    before = run(*steps)
    assert (before["baseline"], len(big.requests)) == (None, 140)

    summary = run(*steps, "--baseline", "big")
    assert summary["spent"] == {"calls": 60, "tokens": 6000, "reused": 140}
    firsts = [request for request in big.requests if len(request["messages"]) == 2]
    assert len({json.dumps(request | {"model": ""}) for request in firsts}) == 60  # one prompt
    found = summary["baseline"]
    assert (found["right"], found["pipeline_right"], summary["tokens"]) == (
        45,
        40,
        before["tokens"],
    )
    assert found["p_value"] == pytest.approx(binomtest(10, 15).pvalue)
    assert run(*steps, "--baseline", "big")["spent"]["calls"] == 0


@pytest.mark.parametrize(("says", "winner"), [("{n}", "baseline"), ("-1", "pipeline")])
def test_a_clear_lead_is_named_whichever_way_it_falls(live, says, winner):
    live.override = lambda request: (
        request["model"] == "big" and completion(says.format(n=number_of(request)))
    )
    said = judgelab("run", "--problems", problem_file(24), "--baseline", "big").stdout
    assert f"The {winner}'s lead is unlikely to be luck" in said


def test_its_calls_count_against_the_budget(big):
    run(*OWN)
    part = run(*OWN, "--baseline", "big", "--budget", 1000, "--concurrency", 1, status=1)
    assert part["spent"]["tokens"] == 1000
    assert part["baseline"]["n"] == part["n"] == 10


def test_a_failed_call_leaves_the_problem_out_of_both_routes(live):
    live.override = lambda r: r["model"] == "big" and number_of(r) == 3 and error(400, "Too long")
    summary = run("--problems", problem_file(6), "--baseline", "big", status=1)
    assert summary["failures"] == {"baseline: HTTP 400: Too long": 1}
    assert summary["baseline"]["n"] == summary["n"] == 5


@pytest.mark.parametrize("owner", ["judge", "baseline"])
def test_it_has_its_steps_address_and_key_or_its_own(live, monkeypatch, owner):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("BIG_KEY", f"{KEY}-big")
    with scripted_endpoint() as other:
        where = (f"--{owner}-url", f"{other.url}?secret={KEY}", f"--{owner}-key-env", "BIG_KEY")
        models = ("--judge", "big", "--baseline", "big")
        run("--problems", problem_file(3), *models, *where, "--out", "out")
    assert sum(len(request["messages"]) == 2 for request in other.requests) == 3
    assert (other.keys, live.keys) == ({f"Bearer {KEY}-big"}, {f"Bearer {KEY}"})
    assert KEY not in Path("out/run.json").read_text()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--baseline", "big"], "this run is a replay"),
        (["--baseline", "big", "--recording", "default"], "this run is a replay"),
        (["--generator", "m", "--baseline-url", "http://127.0.0.1/v1"], "Give --baseline"),
        (["--generator", "m", "--baseline", "b", "--baseline-url", "b:80"], "is not a URL"),
    ],
)
def test_bad_usage_is_refused_before_any_call(arguments, says):
    assert says in run("--problems", "practice", *arguments, status=2)


def test_a_recorded_run_replays_with_its_own_baseline_or_none(big):
    for name, option in [("without", ()), ("with", ("--baseline", "big"))]:
        summary = run(*OWN, "--limit", 9, *option, "--out", name)
        assert judgelab("record", name, f"kept/{name}.jsonl").exit_code == 0
        again = run(*OWN, "--recording", f"kept/{name}.jsonl", "--out", "again")
        assert (again["baseline"], rows("again")) == (summary["baseline"], rows(name))
    Path("kept/with.jsonl").unlink()
    assert "with-baseline.jsonl exists" in judgelab("record", "with", "kept/with.jsonl").stderr
