"""A gate with review, and the principals who work under it."""

import json
import shlex
import sys

SIGNERS = ("ada", "dev", "bob", "eve", "ci")  # the owner, an author, two reviewers, a machine
INTENT = {
    "title": "Rate-limit logins",
    "scope": ["src"],
    "criteria": {"lockout": "The sixth failure is refused.", "reset": "A login clears it."},
}
APPROVING = '{"checked": ["**"]}'


def policy(world, protect=None, claims=None, **review):
    gate = {"review": {"by": ["bob", "eve"], **review}, **({"protect": protect} if protect else {})}
    return world.policy(claims, SIGNERS, **gate)


def team(world, rules=None, files=None, hooks=False, **review):
    """Dev's clone, on a branch with one commit."""
    work = world.gated(rules or policy(world, **review), files, hooks=hooks)
    work.git("config", "ranex.key", world.key("dev"))
    work.git("config", "user.email", "dev@example.com")
    work.git("switch", "-qc", "topic")
    work.commit({"src/limit.py": "LIMIT = 5\nWINDOW = 60\n"}, message="Limit logins")
    return work


def saved(world, name, content):
    """A file outside the repository. Anything but text or bytes is written as JSON."""
    path = world.root / name
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def told(work, *args, expect=None, **options):
    """The verdict that a command prints."""
    done = work.ranex(*args, "--json", expect=expect, **options)
    assert done.returncode != 2, done.stderr
    return json.loads(done.stdout)


def causes(verdict):
    return {cause["claim"]: cause["cause"] for cause in verdict["causes"]}


def detail(verdict, claim="review"):
    (found,) = (cause["detail"] for cause in verdict["causes"] if cause["claim"] == claim)
    return found


def submit_intent(work, intent=INTENT, *args, name="intent.json"):
    """Bob accepts it, and dev submits under it."""
    path = saved(work.world, name, intent)
    work.ranex("intent", "accept", path, key="bob")
    return told(work, "submit", "--intent", path, *args)


def answer(criteria=INTENT["criteria"], evidence=("claim:tests", "src/limit.py:1"), **results):
    grades = [
        {"id": name, "result": results.get(name, "PASS"), "evidence": list(evidence)}
        for name in criteria
    ]
    return {"criteria": grades, "checked": ["src/**"], "not_checked": []}


def review(work, given, *args, key="bob", **options):
    return told(work, "review", "--from", "-", *args, key=key, input=json.dumps(given), **options)


def program(world, body, name="judge.py"):
    """The command of a judge in Python, which has the `packet` and prints its answer."""
    head = "import json, os, pathlib, subprocess, sys\npacket = json.load(sys.stdin)\n"
    return shlex.join([sys.executable, str(saved(world, name, head + body))])


def advance_main(work, files, message="Meanwhile"):
    """Something else lands first."""
    work.git("switch", "-q", "main")
    work.commit(files, message=message)
    work.git("push", "-q", "--no-verify", "origin", "main")
    work.git("switch", "-q", "-")
