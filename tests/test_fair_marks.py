"""Untidy work gets the mark that its notebook showed, and a message that names the real cause."""

import ast

import pytest
from helpers import answer_cell, learner_namespace, result_of, save, solved_notebook

from autograder.engine import feedback, fences
from autograder.engine.checking import NO_RETURN, SLEPT, check_as_written
from autograder.isolation.runner import grade
from autograder.lessons import LESSONS, TASKS
from autograder.submissions import demos
from autograder.submissions.parsing import parse
from autograder.submissions.submission import parse_cells, read_submission
from judgelab.errors import InputError

JUDGE = LESSONS[1]


def graded(notebook):
    return {r.name: r for r in grade(read_submission(save(notebook, "work.ipynb"))).results}


def test_an_answer_may_use_the_names_of_our_demos():
    notebook = solved_notebook(JUDGE)
    fixed_model = TASKS["llm_judge"].source.replace("model=model", "model=MODEL")
    edits = {
        "llm_judge": fixed_model,
        "parse_verdict": "KNOWN = len(problems)\n"
        + TASKS["parse_verdict"].source.replace("if not tags", "if not tags or not KNOWN"),
        "agreement": TASKS["agreement"].source.replace("]) ->", "], seen=judged) ->"),
    }
    for name, source in edits.items():
        assert source != TASKS[name].source
        answer_cell(notebook, name)["source"] = source
    namespace = learner_namespace(JUDGE, "MODEL = model_name()", fixed_model)
    in_notebook = check_as_written(TASKS["llm_judge"], namespace).share
    assert in_notebook > 0
    shares = {name: result.share for name, result in graded(notebook).items()}
    assert shares == dict.fromkeys(shares, 1) | {"llm_judge": in_notebook}


def test_only_the_demo_lines_that_an_answer_needs_are_run():
    cells = [
        "client = connect()\nMODEL = name()\nsolved = slow(client)",
        "if ready('f'):\n    table = {}\n    for k in MODEL:\n        table[k] = 1\n    p(table)",
    ]

    def needed(source):
        return demos.needed(ast.parse(source).body, cells, ["f"])

    assert needed("def f(client):\n    solved = 1\n    return solved\nprint(solved)") == ["", ""]
    assert needed("def f(client=client): pass") == ["client = connect()", ""]
    assert needed("def g(): return table\ndef f(): return g()") == [
        "MODEL = name()",
        "table = {}\nfor k in MODEL:\n    table[k] = 1",
    ]


@pytest.mark.parametrize(
    "scratch", ["f(1", "try this next", "print('oops)", "x = = 1", "'''", "for x in y:", " f(2)"]
)
@pytest.mark.parametrize("layout", ["{0}\n{1}\n", "{1}\n{0}\n", "%%time\n{0}\n{1}\n"])
def test_a_scratch_line_does_not_cost_the_function_beside_it(scratch, layout):
    function = '@cache\ndef f(\n    x,\n):\n    text = """\nat the margin\n"""\n    return text'
    statements, _ = parse(layout.format(function, scratch), "<cell>")
    assert ast.dump(ast.parse(function).body[0]) in map(ast.dump, statements)


def test_a_scratch_line_and_a_later_name_for_a_builtin_cost_nothing():
    notebook = solved_notebook(JUDGE)
    answer_cell(notebook, "agreement")["source"] = TASKS["agreement"].source + "agreement([True"
    notebook["cells"].append({"cell_type": "code", "metadata": {}, "source": "zip = dict = 0"})
    assert {result.share for result in graded(notebook).values()} == {1}
    notebook["cells"] = [c for c in notebook["cells"] if "check(" not in "".join(c["source"])]
    assert {result.share for result in graded(notebook).values()} == {1}


def test_a_wait_is_not_called_an_endless_loop(monkeypatch):
    monkeypatch.setattr(fences, "SECONDS", 0.2)
    source = "from time import sleep\ndef agreement(*args):\n    sleep(0.6)"
    assert result_of(TASKS["agreement"], source).message == SLEPT


@pytest.mark.parametrize(
    ("name", "rounding"),
    [("mcnemar_p", "round(x, 3)"), ("flag_rates", "tuple(r and round(r, 2) for r in x)")],
)
def test_a_rounded_result_is_called_rounded(name, rounding):
    exact = TASKS[name].source.replace(f"def {name}", "def exact")
    source = f"def {name}(*args):\n    x = exact(*args)\n    return {rounding}"
    assert "looks rounded" in result_of(TASKS[name], exact, source).message


@pytest.mark.parametrize("blank", ["", "def parse_verdict(text):\n    raise NotImplementedError"])
def test_a_misspelt_name_is_pointed_out(blank):
    task = TASKS["parse_verdict"]
    result = result_of(task, blank, task.source.replace("parse_verdict", "parseVerdict"))
    assert "a function called <code>parseVerdict</code>" in feedback.as_html(result, 1)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("swap_and_agree", "IntEnum('Winner', 'TIE ONE TWO', start=0)"),
        ("release_decision", "StrEnum('Decision', 'PASS FAIL UNDECIDED')"),
    ],
)
def test_an_enum_that_is_a_number_or_a_text_counts_as_its_value(name, kind):
    plain = TASKS[name].source.replace(f"def {name}", "def plain")
    source = f"def {name}(*args):\n    return None if (x := plain(*args)) is None else Kind(x)"
    assert result_of(TASKS[name], f"from enum import *\nKind = {kind}", plain, source).share == 1


def test_a_missing_return_is_named():
    result = result_of(TASKS["parse_verdict"], "def parse_verdict(text):\n    print(text)")
    assert (result.share, result.message) == (0, NO_RETURN)


@pytest.mark.parametrize(
    ("data", "says"),
    [(b'{"cells": ["abc', "the file is cut short"), (b'{"a": "\t"}', "character at column 8")],
)
def test_a_refusal_is_a_whole_sentence_for_any_reader(data, says):
    with pytest.raises(InputError, match=says) as refusal:
        parse_cells("a.ipynb", data)
    assert "reset" not in str(refusal.value)
