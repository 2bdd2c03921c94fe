"""Programs and files from the last release keep working. See tests/released/README.md."""

import doctest
import hashlib
import json
import runpy
import sysconfig
from pathlib import Path

import dimsat
import pytest

RELEASED = Path(__file__).parents[1] / "released"
RECORD = runpy.run_path(str(RELEASED / "record_release.py"))
COMMANDS = [json.loads(line) for line in (RELEASED / "commands.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("then", COMMANDS, ids=lambda command: command["line"])
def test_a_command_keeps_its_flags_status_and_keys(then):
    now = RECORD["outcome"](Path(sysconfig.get_path("scripts")) / "dimsat", then["line"])
    assert now["status"] == then["status"]
    assert set(then["keys"]) <= set(now["keys"])


def test_python_names_keep_their_arguments():
    now = RECORD["python_api"](Path(dimsat.__file__).parent)
    for name, then in json.loads((RELEASED / "python_api.json").read_text()).items():
        old, new = then.split(", "), now[name].split(", ")
        added = [argument for argument in new if argument not in old]
        assert [argument for argument in new if argument in old] == old, name
        assert all(argument.endswith("=") or argument[0] == "*" for argument in added), name
        positional = old[: old.index("*")] if "*" in old else old
        assert new[: len(positional)] == positional, name


def test_the_released_manual_still_runs(root, monkeypatch):
    monkeypatch.chdir(root)
    result = doctest.testfile(str(RELEASED / "python_manual.txt"), module_relative=False)
    assert result.attempted > 0
    assert result.failed == 0


def test_the_cpp_examples_are_the_released_ones(root):
    sums = dict(line.split() for line in (RELEASED / "examples.sha256").read_text().splitlines())
    assert sums
    for digest, name in sums.items():
        assert hashlib.sha256((root / name).read_bytes()).hexdigest() == digest, name
