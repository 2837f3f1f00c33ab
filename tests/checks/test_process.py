import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ranex_git.checks.interrupts import interrupt
from ranex_git.checks.judge import MAX_ANSWER_BYTES, run_judge
from ranex_git.checks.log import HEAD_BYTES, TAIL_BYTES
from ranex_git.checks.model import Problem
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Report, ReportFormat

from support.programs import need

CALLER = [sys.executable, Path(__file__).with_name("caller.py")]
JUNIT = (Report(ReportFormat.JUNIT, "out/report.xml"),)


class Child:
    """A process for a check to leave behind. It holds a lock for as long as it lives."""

    def __init__(self, folder):
        self.lock, ready = folder / "child.lock", folder / "child.ready"
        self.command = f"{need('flock')} {self.lock} sh -c 'touch {ready}; sleep 120'"
        self.wait = f"until test -e {ready}; do sleep 0.01; done"
        self.started = ready.exists

    def ended(self):
        with open(self.lock) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True


@pytest.fixture
def child(tmp_path):
    return Child(tmp_path)


def test_exit_code_and_output(bench, isolation):
    seen = bench.run("echo one; echo two >&2; printf '\\0'; cat; exit 3")
    assert (seen.exit, seen.log, seen.results) == (3, b"one\ntwo\n\0", None)
    assert bench.shown == seen.log
    assert seen.sandboxed == (isolation == "sandboxed")
    assert bench.run("kill -9 $$").exit == 137
    assert bench.out(("printf", "%s|", "a b", "$HOME", "")) == "a b|$HOME||"


@pytest.mark.parametrize("run", ["no-such-tool", ("no-such-tool",), ("./state.txt",)])
def test_a_missing_tool_could_not_run(bench, isolation, run):
    assert "".join(run).encode() in bench.refused(run).log


def test_setup(bench):
    assert bench.out("cat built", setup="echo ready > built") == "ready"
    error = bench.refused("echo ran", setup="echo broken; exit 4")
    assert (error.message, error.log) == ("setup exited 4", b"broken\n")
    assert "setup timed out" in bench.refused("true", setup="sleep 60", timeout=0.2).message
    assert bench.run("true", setup="echo >> state.txt").modified == ("state.txt",)


def test_a_timeout_ends_the_check(bench, isolation, child, eventually):
    seen = bench.run(f"trap '' TERM; {child.command}", timeout=1.5)
    assert seen.exit is None
    eventually(child.ended)


@pytest.mark.parametrize("how", ["", "setsid", "setsid env -i", ">/dev/null 2>&1 setsid"])
def test_children_are_ended(bench, isolation, child, how, eventually):
    assert bench.run(f"{how} {child.command} & {child.wait}").exit == 0
    eventually(child.ended)


def test_an_interrupt_ends_every_check(bench, isolation, child, eventually):
    joins = [
        bench.start(f"{child.command} & {child.wait}; echo going; wait"),
        bench.start("echo going; sleep 120", name="lint"),
    ]
    interrupt()
    for join in joins:
        error = join()
        assert (error.message, error.log) == ("interrupted", b"going\n")
    eventually(child.ended)
    assert bench.out("echo again") == "again"


def test_a_check_ends_when_its_caller_is_killed(bench, isolation, child, eventually):
    with subprocess.Popen([*CALLER, bench.clone.path, child.command]) as caller:
        eventually(child.started)
        caller.kill()
    eventually(child.ended)


def test_the_next_run_ends_what_a_killed_one_left(bench, unsandboxed, child, eventually):
    script = f"echo x > state.txt; setsid {child.command} & wait"
    with subprocess.Popen([*CALLER, bench.clone.path, script]) as caller:
        eventually(child.started)
        caller.kill()
    assert bench.out("cat state.txt") == "good"
    eventually(child.ended)


def test_descriptors_are_not_inherited(bench, isolation):
    with open(bench.clone.path / "state.txt") as file:
        os.set_inheritable(file.fileno(), True)
        assert bench.out("ls /dev/fd/").split() == ["0", "1", "2", "3"]  # 3 is the listing's


def test_a_gigabyte_of_output_does_not_grow_memory(bench):
    script = "head -c 1000000000 /dev/zero; echo last"
    done = bench.clone.call(*CALLER, bench.clone.path, script)
    code, _, growth, size, tail = done.stdout.split()
    assert code == "0" and tail.endswith("last")
    assert float(growth) < 1.5
    assert int(size) < HEAD_BYTES + TAIL_BYTES + 100


def test_a_long_log_keeps_both_ends(bench):
    log = bench.out("seq 500000")
    assert log.startswith("1\n2\n") and log.endswith("\n500000") and "bytes left out" in log


def test_a_pytest_report(bench, isolation, monkeypatch):
    tests = "import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip()\n"
    bench.clone.commit({"test_x.py": tests})
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k test_a")
    options = {"reports": JUNIT, "keep": ("out",)}
    seen = bench.run("pytest -q --junitxml=out/report.xml", **options)
    assert (seen.results.ran, seen.results.skipped) == (["test_x::test_a"], ["test_x::test_b"])
    assert [name for name, _ in seen.raw_reports] == ["out/report.xml"]
    assert bench.run("true", **options).results.problem is Problem.MISSING


def test_a_node_report(bench, isolation):
    need("node")
    bench.clone.commit({"a.test.js": "require('node:test')('adds', () => {})\n"})
    script = "node --test --test-reporter=tap > report.tap"
    results = bench.run(script, reports=(Report(ReportFormat.TAP, "report.tap"),)).results
    assert (len(results.ran), results.failed, results.problem) == (1, [], None)


def test_a_committed_report_is_not_read(bench):
    bench.clone.commit({"out/report.xml": '<testsuite><testcase name="a"/></testsuite>'})
    assert bench.run("true", reports=JUNIT).results.problem is Problem.COMMITTED


def judge(bench, script, packet=b"", env=(), timeout=60):
    job = bench.job(script)
    arguments = (job.claim.run, job.commit, job.tree, packet, bench.source, env, timeout)
    return run_judge(*arguments, bench.shown.extend)


def test_a_judge_reads_the_packet_and_the_subject(bench, isolation, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "model-key-value")
    monkeypatch.setenv("OTHER", "other")
    script = "ls; touch litter; wc -c; echo $MODEL_KEY $OTHER; echo thinking >&2"
    for _ in range(2):
        answer = judge(bench, script, b"x" * 1_000_000, env=("MODEL_KEY",))
        assert answer.split() == [b"src", b"state.txt", b"1000000", b"[MODEL_KEY]"]
    assert bench.shown == b"thinking\n" * 2


def test_a_judge_cannot_read_the_key(bench, sandboxed, world):
    script = f"cat {world.key('ada')} || true"
    assert b"PRIVATE" in judge(bench, script)
    bench.secrets = [world.key("ada")]
    assert judge(bench, script) == b""


@pytest.mark.parametrize(
    ("script", "timeout", "cause"),
    [
        ("echo {}; exit 2", 60, "exited 2"),
        ("kill -SEGV $$", 60, "exited 139"),
        ("sleep 60", 0.2, "timed out"),
        ("yes", 60, "more than 4 MB"),
    ],
)
def test_a_judge_that_gives_no_answer(bench, script, timeout, cause):
    with pytest.raises(CouldNotRun, match=cause):
        judge(bench, script, timeout=timeout)
    assert len(judge(bench, f"head -c {MAX_ANSWER_BYTES} /dev/zero")) == MAX_ANSWER_BYTES
