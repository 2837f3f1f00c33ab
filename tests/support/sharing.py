"""Steps for the tests in which clones land changes and share their records."""

import json
import subprocess

EVIDENCE = "refs/notes/ranex/evidence"


def land(clone, files, message="Change"):
    commit = clone.commit(files, message=message)
    clone.ranex("run")
    clone.lands()
    return commit


def branch(clone, name, files, start="main"):
    """A branch with one commit. The clone is left on main."""
    clone.git("switch", "-q", "-c", name, start)
    commit = clone.commit(files, message=name)
    clone.git("switch", "-q", "main")
    return commit


def audit(clone, *args, expect=0):
    return json.loads(clone.ranex("audit", "--json", *args, expect=expect).stdout)


def all_lines(clone, ref=EVIDENCE):
    """Every line of every note, as stock git reads them."""
    listing = clone.call("git", "grep", "-h", "", ref)
    return set(listing.stdout.splitlines())


def start(clone, *args, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([str(arg) for arg in args], cwd=clone.path, **pipes, **options)


def all_succeed(processes):
    for process in list(processes):
        printed = process.communicate(timeout=1800)[0]
        assert process.returncode == 0, printed
