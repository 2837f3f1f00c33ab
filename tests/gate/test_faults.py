"""A fault gives one clear message and exit 2, and the hook blocks."""

import json
import os
import shutil

import pytest

from support.gating import BAD, GOOD, POLICY, bwrap, no_verdict, payload, proven, refusal
from support.suites import SCRIPTED, tap
from support.world import Clone

TAP = {"tests": SCRIPTED}
CAPPED = ("sh", "-c", 'ulimit -v 500000; exec git ranex "$@"', "sh")


def test_a_bad_policy(world):
    clone = world.gated()
    policy = (clone.path / POLICY).read_text()
    clone.commit({POLICY: policy.replace("require:", "requir:")})
    clone.git("push", "-q", "--no-verify")
    clone.commit(GOOD)
    assert f"{POLICY}:" in no_verdict(clone, "run")
    assert "requir" in json.loads(clone.ranex("verdict", "--json", expect=2).stdout)["error"]
    assert "requir" in clone.blocked()


def test_a_missing_key(world):
    clone = world.gated()
    clone.commit(GOOD)
    assert "cannot read the signing key" in no_verdict(clone, "run", "--key", "nowhere")
    assert "not an SSH key" in no_verdict(clone, "run", "--key", "state.txt")
    clone.git("config", "--unset", "ranex.key")
    assert "no signing key" in no_verdict(clone, "run")
    clone.git("config", "ranex.run", "true")
    assert "no signing key" in clone.blocked()
    clone.ranex("run", key="ada")
    clone.lands()


def test_places_where_there_is_nothing_to_judge(world):
    outside = Clone(world, world.root)
    assert "not in a git repository" in no_verdict(outside)
    outside.git("init", "-q", "--object-format=sha256", "new")
    assert "sha256 repositories are not" in no_verdict(Clone(world, world.root / "new"))
    assert "HEAD names no commit" in no_verdict(world.repository())


def test_too_old_a_git(world):
    clone = world.gated()
    proven(clone)
    old = world.root / "old/git"
    old.parent.mkdir()
    old.write_text(
        '#!/bin/sh\ncase " $* " in *" version "*) echo git version 2.25.1; exit; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    old.chmod(0o755)
    env = {"PATH": f"{old.parent}:{os.environ['PATH']}"}
    assert "2.25.1 is too old" in refusal(clone.call("git-ranex", "verdict", env=env))
    move = f"HEAD {clone.git('rev-parse', 'HEAD')} refs/heads/main {'0' * 40}\n"
    assert clone.call(".git/hooks/pre-push", "origin", "url", input=move, env=env).returncode == 2
    clone.lands()


@pytest.mark.parametrize("library", ["cryptography", "yaml"])
def test_a_broken_installation(world, library):
    clone = world.gated()
    proven(clone)
    shutil.rmtree(clone.path / ".git/ranex/cache")
    Clone(world, world.root).write({f"broken/{library}.py": "import half_removed\n"})
    env = {"PYTHONPATH": str(world.root / "broken")}
    assert "install git-ranex again" in no_verdict(clone, env=env)
    clone.blocked(env=env)
    clone.lands()


def test_a_full_disk(world):
    clone = world.gated()
    clone.commit(GOOD)
    small = world.root / "small"
    small.mkdir()
    script = f"""
        cp -a . {small}/work && cd {small}/work && git ranex run || exit
        echo more > more && git add more && git commit -qm More || exit
        cat /dev/zero > ../filler 2> /dev/null
        git ranex run > {world.root}/out 2> {world.root}/errors; echo "run $?"
        git push -q origin main; echo "push $?"
        rm ../filler
        git fsck && git ranex verdict HEAD~1 && git ranex run && git push -q origin main
    """
    done = clone.call(*bwrap("--size", 4 << 20, "--tmpfs", small), "sh", "-c", script)
    assert done.returncode == 0 and "run 2\npush 1\n" in done.stdout, done.stdout + done.stderr
    errors = (world.root / "errors").read_text()
    assert errors.count("git ranex: error") == 1 and "space" in errors, errors
    assert (world.root / "out").read_text() == ""


@pytest.mark.parametrize("words", ["> /dev/full", "--json > /dev/full", "nothing 2> /dev/full"])
def test_output_that_cannot_be_written(world, words):
    clone = world.gated(hooks=False)
    done = clone.call("sh", "-c", f"git ranex verdict {words}")
    assert done.returncode == 2 and "Exception" not in done.stderr and "Trace" not in done.stderr


def test_a_read_only_repository_gives_verdicts_and_records_nothing(world):
    clone = world.gated()
    proven(clone)
    clone.commit({"more": ""})
    shutil.rmtree(clone.path / ".git/ranex/cache")
    frozen = (*bwrap("--ro-bind", clone.path, clone.path), "--chdir", clone.path, "git")
    assert clone.call(*frozen, "ranex", "verdict", "HEAD~1").returncode == 0
    assert clone.call(*frozen, "ranex", "verdict").returncode == 3
    assert "Read-only" in refusal(clone.call(*frozen, "ranex", "run"))
    assert clone.call(*frozen, "push", "origin", "main").returncode == 1


@pytest.mark.parametrize("damage", ["missing", "corrupt", "swapped"])
def test_a_damaged_object(world, damage):
    clone = world.gated(world.policy(TAP), tap("a"))
    proven(clone, tap("a", "b"))
    clone.git("repack", "-qad")
    for pack in (clone.path / ".git/objects/pack").iterdir():
        pack.rename(world.root / pack.name)
    clone.call("sh", "-c", f"git unpack-objects -q < $(ls {world.root}/*.pack)")
    notes = "refs/notes/ranex/evidence"

    def loose(oid):
        return clone.path / ".git/objects" / oid[:2] / oid[2:]

    damaged = {
        "note": clone.git("notes", f"--ref={notes}", "list", "HEAD^{tree}"),
        "attachment": payload(clone.note()[0])["predicate"]["tests"]["blob"],
        "notes commit": clone.git("rev-parse", notes),
        "notes tree": clone.git("rev-parse", f"{notes}^{{tree}}"),
        "policy": clone.git("rev-parse", f"HEAD:{POLICY}"),
        "tree": clone.git("rev-parse", "HEAD^{tree}"),
    }
    other = loose(clone.git("rev-parse", "HEAD:state.txt")).read_bytes()
    for what, oid in damaged.items():
        content = loose(oid).read_bytes()
        loose(oid).unlink()
        if damage != "missing":
            loose(oid).write_bytes(other if damage == "swapped" else content[: len(content) // 2])
        assert oid[:7] in (said := no_verdict(clone)) or "fix: " in said, what
        if damage == "missing":
            clone.blocked()
        loose(oid).write_bytes(content)
    clone.lands()


def test_a_damaged_notes_ref_is_not_taken_for_no_evidence(world):
    clone = world.gated()
    proven(clone)
    ref = clone.path / ".git/refs/notes/ranex/evidence"
    tip = ref.read_text()
    ref.write_text("")
    assert "refs/notes/ranex/evidence is corrupt" in no_verdict(clone, "run")
    clone.blocked()
    ref.write_text(tip)
    clone.lands()


def test_a_stale_lock(world):
    clone = world.gated()
    clone.commit(GOOD)
    lock = ".git/refs/notes/ranex/evidence.lock"
    clone.write({lock: ""})
    said = no_verdict(clone, "run")
    assert "evidence.lock" in said and "remove that file" in said
    clone.blocked()
    clone.write({lock: None})
    clone.ranex("run")
    clone.lands()


def test_junk_hides_no_failure_and_blocks_no_pass(world):
    clone = world.gated(hooks=False)
    junk = [*(f'{{"junk": {number}}}' for number in range(19_000)), "[" * 200_000]
    for files, code in ((BAD, 1), (GOOD, 0)):
        clone.commit(files)
        clone.ranex("run", expect=code)
        clone.set_note([*junk, *clone.note()])
        done = clone.call(*CAPPED, "verdict")
        assert done.returncode == code and len(done.stdout) < 2000, done.stderr


@pytest.mark.parametrize(("lines", "length"), [(20_001, 1), (1, 17 << 20)])
def test_an_oversized_note_stops_its_own_tree_and_no_other(world, lines, length):
    clone = world.gated()
    proven(clone)
    clone.set_note([*clone.note(), *["x" * length] * lines])
    assert "limit" in refusal(clone.call(*CAPPED, "verdict"))
    assert "limit" in clone.blocked()
    proven(clone, {"more": ""})
    clone.lands()


def test_an_oversized_note_on_the_base_takes_an_excuse_and_not_an_older_list(world):
    clone = world.gated(world.policy(TAP), tap("a"))
    proven(clone, tap("a", "b"))
    clone.lands()
    clone.set_note([*clone.note(), *["x"] * 20_001])
    clone.commit({**tap("a"), **GOOD})
    assert "no test list" in clone.ranex("run", expect=3).stdout
    clone.ranex("excuse", "tests", "--reason", "The base's note is full of junk")
    clone.lands()
