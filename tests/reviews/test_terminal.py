"""`review` with no flags, through a real terminal."""

import os
import pty
import select
import shlex
import subprocess

from support.reviewing import causes, detail, submit_intent, team


def converse(work, *exchanges, key="bob"):
    """Answer each prompt as it appears. Returns the exit code and all that was shown."""
    ours, theirs = pty.openpty()
    env = {**os.environ, "RANEX_KEY": str(work.world.key(key)), "PAGER": "cat", "TERM": "xterm"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown, seen = b"", 0

    def more():
        assert select.select([ours], [], [], 120)[0], shown
        try:
            return os.read(ours, 1 << 16)
        except OSError:
            return b""

    with subprocess.Popen(["git", "ranex", "review"], cwd=work.path, env=env, **streams) as child:
        os.close(theirs)
        try:
            for prompt, reply in exchanges:
                while prompt.encode() not in shown[seen:]:
                    shown += (chunk := more())
                    assert chunk, shown
                seen = len(shown)
                os.write(ours, reply.encode() + b"\n")
            shown += b"".join(iter(more, b""))
        finally:
            os.close(ours)
    assert b"Traceback" not in shown
    return child.returncode, shown.decode()


def ending(read="y", comment="", sign="y"):
    return ("Did you read", read), ("Comment", comment), ("Sign", sign)


def test_a_person_is_shown_the_diff_and_walked_through_the_criteria(world):
    work = team(world)
    work.commit({"src/note.txt": "\x1b[2Jhidden\n"})
    submit_intent(work)
    code, shown = converse(
        work,
        ("Met?", ""),  # Enter decides nothing
        ("Met?", "y"),
        ("Evidence", "src/limit.py:99"),
        ("Evidence", "src/limit.py:1, claim:tests,"),
        ("Met?", "y"),
        ("Evidence", "claim:tests"),
        *ending(),
    )
    assert code == 0
    assert "+LIMIT = 5" in shown and "The sixth failure is refused." in shown
    assert "not in this tree: src/limit.py:99" in shown
    assert "\x1b[2J" not in shown and "hidden" in shown
    work.ranex("verdict")


def test_a_person_who_finds_no_evidence_can_change_their_mind(world):
    work = team(world)
    submit_intent(work)
    second_thoughts = ("Met?", "y"), ("Evidence", ""), ("Met?", "n"), ("Why", "It never locks")
    converse(work, *second_thoughts, ("Met?", "u"), ("Why", ""), *ending())
    verdict = work.verdict()
    assert causes(verdict) == {"review": "failed"}
    assert detail(verdict)["comments"] == ["It never locks"]


def test_nothing_is_signed_without_a_last_yes(world):
    work = team(world)
    work.ranex("submit")
    before = work.note()
    opening = ("Did you read", "y"), ("Should it land", "y")
    assert converse(work, *opening, ("Comment", ""), ("Sign", "n"))[0] == 2
    assert converse(work, *opening, ("Comment", "\x04"))[0] != 0
    assert work.note() == before
    partly = ("Did you read", "n"), ("leave out", "the window"), ("Should it land", "y")
    assert converse(work, *partly, ("Comment", ""), ("Sign", "y"))[0] == 3
    assert converse(work, *opening, ("Comment", ""), ("Sign", "y"))[0] == 0


def test_answers_are_kept_when_signing_fails(world):
    work = team(world)
    work.ranex("submit")
    (world.root / "keys/absent").write_text(world.public("bob"))  # its agent is not running
    exchanges = ("Did you read", "y"), ("Should it land", "y"), ("Comment", "Fine"), ("Sign", "y")
    code, shown = converse(work, *exchanges, key="absent")
    assert code == 2
    assert work.call(*shlex.split(shown.split("to sign them: ")[1]), key="bob").returncode == 0
    assert [review["comment"] for review in work.verdict()["reviews"]] == ["Fine"]
