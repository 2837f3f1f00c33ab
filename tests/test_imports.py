"""The commands that run all day load nothing heavy."""

import re

import pytest

HEAVY = {"click", "dataclasses", "httpx", "jinja2", "jsonschema", "pygit2", "subprocess", "yaml"}


def loaded(done):
    names = set(re.findall(r"\| +([\w.]+)$", done.stdout + done.stderr, re.M))
    assert "ranex_git.gate.verdict" in names
    return names


@pytest.mark.parametrize("args", [("verdict",), ("verdict", "--json"), ("run",), ("log",)])
def test_a_verdict_loads_nothing_heavy(world, args):
    work = world.gated(world.policy({"tests": {"run": "ls", "inputs": ["state.txt"]}}))
    work.commit({"a": "1"})
    work.ranex("run")
    listing = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert not HEAVY & loaded(work.ranex(*args, env=listing))
    assert not HEAVY & loaded(work.push(env=listing))
    work.commit({"state.txt": "changed"})
    assert not HEAVY & loaded(work.ranex("verdict", "--json", env=listing, expect=3))
    assert "click" in loaded(work.ranex("show", env=listing))
