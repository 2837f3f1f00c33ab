"""Our records and git's own tools get along."""

from support.gating import GOOD, payload, proven

NOTES = "refs/notes/ranex/evidence"


def refile(clone, notes):
    """Replace the notes with these files."""
    script = f"commit {NOTES}\ncommitter T <> 1 +0000\ndata 0\nfrom {NOTES}^0\ndeleteall\n"
    for path, line in notes.items():
        script += f"M 100644 inline {path}\ndata {len(line) + 1}\n{line}\n"
    clone.git("fast-import", "--quiet", input=script)


def fanned(key, depth):
    return "/".join([*(key[2 * n : 2 * n + 2] for n in range(depth)), key[2 * depth :]])


def test_git_shows_the_records_and_its_upkeep_keeps_them(world):
    claims = {"tests": {"run": "echo 1..1 > r; echo ok 1 a >> r", "report": {"tap": "r"}}}
    claims["tests"]["inputs"] = ["state.txt"]
    claims["lint"] = {"run": "true"}
    clone = world.gated(world.policy(claims))
    proven(clone)
    clone.ranex("verdict", "--record")
    (line,) = clone.note()
    assert payload(line)["subject"][0]["digest"] == {
        "gitTree": clone.git("rev-parse", "HEAD^{tree}")
    }
    before = clone.verdict()
    clone.git("fsck", "--strict")
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")
    clone.git("log", "--all", "--stat")
    clone.git("fsck", "--strict")
    assert clone.verdict() == before
    clone.lands()
    world.remote.git("fsck", "--strict")


def test_notes_are_read_at_every_fan_out(world):
    flaky = {"tests": {"run": 'test -z "$FLAKE"', "env": ["FLAKE"]}}
    clone = world.gated(world.policy(flaky), hooks=False)
    proven(clone, GOOD)
    (passed,) = clone.note()
    clone.ranex("run", "--force", env={"FLAKE": "1"}, expect=1)
    (failed,) = set(clone.note()) - {passed}
    tree = clone.git("rev-parse", "HEAD^{tree}")
    for depth in (0, 1, 2, 19):
        refile(clone, {fanned(tree, depth): passed})
        assert clone.note() == [passed]
        clone.ranex("verdict")
    refile(clone, {fanned(tree, 0): passed, fanned(tree, 2): failed})
    assert clone.causes() == {"tests": "contradicted"}
    clone.ranex("excuse", "tests", "--reason", "A flake")
    assert {passed, failed} < set(clone.note())
    clone.git("notes", f"--ref={NOTES}", "append", "-m", "A remark", tree)
    clone.ranex("verdict")
