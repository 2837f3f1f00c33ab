import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ranex_git.checks import environment
from ranex_git.checks.log import Log
from ranex_git.checks.redaction import Redactor
from ranex_git.policy.model import Report, ReportFormat


def variables(bench, **options):
    return dict(line.split("=", 1) for line in bench.out(("env",), **options).splitlines())


def test_only_listed_variables_pass(bench, isolation, monkeypatch):
    dropped = {"GIT_AUTHOR_NAME", "GITHUB_TOKEN", "RANEX_KEY", "SSH_AUTH_SOCK", "PYTEST_ADDOPTS"}
    for name in (*dropped, "LC_TIME", "MODE"):
        monkeypatch.setenv(name, "C")
    seen = variables(bench, env=("MODE", "RANEX_KEY", "UNSET", "TZ=UTC", "PAIR=a=b"))
    assert not seen.keys() & {*dropped, "UNSET"}
    assert [seen[name] for name in ("LC_TIME", "MODE", "TZ", "PAIR")] == ["C", "C", "UTC", "a=b"]


def test_paths_into_any_worktree_are_removed(bench, world, monkeypatch):
    bench.clone.git("worktree", "add", "-q", world.root / "linked")
    (world.root / "alias").symlink_to(bench.clone.path)
    inside = ":".join(f"{world.root}/{name}/bin" for name in ("work", "linked", "alias"))
    monkeypatch.setenv("PATH", f"{inside}:{world.root}/workshop", prepend=":")
    monkeypatch.setenv("CLASSPATH", inside)
    seen = variables(bench, env=("CLASSPATH",))
    assert f"{world.root}/workshop:" in seen["PATH"]
    assert not set(inside.split(":")) & set(seen["PATH"].split(":"))
    assert "CLASSPATH" not in seen


def test_secrets_and_local_paths_stay_out_of_what_is_kept(bench, isolation, monkeypatch, home):
    monkeypatch.setenv("TOKEN", 'hunter2<&"é>hunter2')
    monkeypatch.setenv("NODE_ENV", "test")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:swordfish@example.invalid/simple")
    tests = (
        "import os, pytest\n"
        "IDS = [os.environ['TOKEN'], __file__, os.environ['HOME'] + '/f']\n"
        "@pytest.mark.parametrize('x', [pytest.param(x, id=x) for x in IDS])\n"
        "def test_a(x): assert not x\n"
    )
    bench.clone.commit({"test_x.py": tests})
    seen = bench.run(
        "pytest -q --junitxml=r.xml; echo $TOKEN $PIP_INDEX_URL; printf %s $TOKEN | base64",
        env=("TOKEN", "NODE_ENV"),
        reports=(Report(ReportFormat.JUNIT, "r.xml"),),
    )
    assert seen.results.failed == [f"test_x::test_a[{x}]" for x in ("[TOKEN]", "test_x.py", "~/f")]
    assert not re.search("hunter2|swordfish|aHVudGVy", f"{seen} {bench.shown}")
    assert b"[TOKEN]" in seen.raw_reports[0][1]


def test_each_line_of_a_secret_is_redacted(bench, monkeypatch):
    monkeypatch.setenv("CERT", "first-line-of-it\nsecond-line-of-it")
    assert bench.refused("echo $CERT; exit 127", env=("CERT",)).log == b"[CERT] [CERT]\n"


def test_a_shortened_secret_is_redacted():
    redactor = Redactor({"postgres://0123456789abcdef": "URL"})
    assert redactor.data(b"'postgres://012...9abcdef' postgres") == b"'[URL]...[URL]' postgres"


@given(st.lists(st.sampled_from(["abab", "ab", "a", "c", "cd", "-", "\n"]), max_size=20))
def test_a_secret_that_spans_chunks_is_redacted(chunks):
    redactor = Redactor({"ababc": "X", "ababcd-a": "Y"})
    shown = bytearray()
    log = Log(redactor, shown.extend)
    for chunk in chunks:
        log.write(chunk.encode())
    assert log.finish() == shown == redactor.data("".join(chunks).encode())


def test_the_manual_lists_every_allowed_variable():
    manual = (Path(__file__).parents[2] / "docs/checks.md").read_text()
    assert [n for n in environment.ALLOWED + environment.NEVER if f"`{n}`" not in manual] == []
