"""Every name, parameter and flag of the released commit still works."""

import ast
import inspect
import json
import pickle
import subprocess
import sys
from collections import Counter
from importlib import import_module
from operator import attrgetter

import pytest
import typer.main
from conftest import ROOT

# A parameter is "name", with "=" if it has a default, after ".", "*" or "**" for its kind.
RELEASED = json.loads((ROOT / "tests/released_api.json").read_bytes())


def require_old_calls_work(function, released):
    signature = inspect.signature(function)
    target = function.__init__ if inspect.isclass(function) else function
    renamed = getattr(target, "renamed_parameters", {})
    old = [(word, word.strip(".*=")) for word in released.split()]
    old = [(word, renamed.get(name, name)) for word, name in old]
    positional = [name for word, name in old if word[0] not in ".*"]
    assert list(signature.parameters)[: len(positional)] == positional
    for word, name in old:
        if word[0] == "*":
            assert str(signature.parameters[name]).startswith(word)
    named = [(word, name) for word, name in old if word[0] != "*"]
    for given in ([n for _, n in named], [n for word, n in named if not word.endswith("=")]):
        by_place = [name for name in given if name in positional]
        signature.bind(*by_place, **dict.fromkeys(set(given) - set(by_place)))


def test_every_released_name_takes_its_released_parameters():
    broken = []
    for module, names in RELEASED["modules"].items():
        imported = import_module(module)
        for name, parameters in names.items():
            try:
                found = attrgetter(name)(imported)
                if parameters is not None:
                    require_old_calls_work(found, parameters)
            except (AssertionError, AttributeError, KeyError, TypeError) as error:
                broken.append(f"{module}:{name}: {error!r}")
    assert not broken


def test_every_released_flag_is_there_and_arguments_keep_their_order():
    for path, released in RELEASED["commands"].items():
        package, *words = path.split()
        command = typer.main.get_command(import_module(f"{package}.cli").app)
        for word in words:
            command = command.commands[word]
        old = released.replace("|", " ").split()
        new = [name for parameter in command.params for name in parameter.opts]
        assert set(old) <= set(new), path
        arguments = [name for name in old if name[0] != "-"]
        assert [name for name in new if name[0] != "-"][: len(arguments)] == arguments, path


def test_each_form_of_import_finds_a_moved_module_in_a_fresh_process():
    code = """
from judgelab.live import gate, recorder, plan
import judgelab.replay.shelf, judgelab.probes.judges
from judgelab import sources, chain
from judgelab.insurance import *
from judgelab.methods import agreement, answers
from autograder.checks import generate
from autograder import feedback
import judgelab.models.live.throttle as throttle, judgelab.models.live.plan as new_plan
assert gate is throttle and plan is new_plan and gate.Gate is throttle.Throttle
assert judgelab.replay.shelf.open_recording and judgelab.settings.DEFAULT and Claim
assert agreement.agreement([True], [True]) == 1 and generate.TASKS
"""
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)


def test_a_renamed_keyword_and_an_old_pickle_still_work():
    from judgelab.live.gate import Gate
    from judgelab.live.interrupt import landing_on_interrupt
    from judgelab.live.plan import Limits

    with landing_on_interrupt(gate=Gate(Limits())):
        assert pickle.loads(b"cjudgelab.summary\nResult\n.").__name__ == "FinishedProblem"


def test_a_name_that_never_was_is_still_an_error():
    for module in ("judgelab.live.nothing", "judgelab.nothing"):
        with pytest.raises(ModuleNotFoundError):
            import_module(module)
    assert not hasattr(import_module("judgelab.scoring.cases"), "Nothing")


def sources():
    return [path for top in ("judgelab", "autograder") for path in (ROOT / top).rglob("*.py")]


def test_our_own_code_uses_no_old_path():
    from autograder.moves import MOVES as OURS
    from judgelab.moves import MOVES

    old = tuple(f"{name}." for name in MOVES | OURS)
    used = [
        (path.name, node.module)
        for path in sources()
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        and any(f"{node.module}.{alias.name}.".startswith(old) for alias in node.names)
    ]
    assert not used


def test_no_class_name_has_two_meanings():
    nodes = (node for path in sources() for node in ast.parse(path.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1 and name[0] != "_"]


def test_one_place_chooses_between_live_and_replay():
    callers = {
        path.name
        for path in sources()
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "is_live"
    }
    assert callers == {"choice.py"}


def test_a_moved_module_still_runs_with_dash_m():
    command = [sys.executable, "-m", "autograder.supervisor", "open"]
    assert subprocess.run(command, input=b"", capture_output=True).stdout == b"ready\n"
