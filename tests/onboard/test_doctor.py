import pytest

from support.onboarding import POLICY, findings, follow, init, project, script
from support.programs import need


def test_a_sound_clone_has_no_problem(world):
    clone = world.gated()
    assert "origin/main is valid" in clone.ranex("doctor").stdout
    assert "one owner key" in findings(clone, "warning")


@pytest.mark.parametrize(
    ("setting", "value", "level", "said"),
    [
        ("remote.origin.fetch", "+refs/notes/*:refs/notes/*", "problem", "can erase"),
        ("remote.origin.fetch", "+refs/*:refs/*", "problem", "can erase"),
        ("remote.origin.fetch", "refs/notes/*:refs/notes/*", "warning", "can erase"),
        ("remote.origin.mirror", "true", "warning", "logs"),
        ("remote.origin.ranex", "false", "warning", "exempt"),
        ("ranex.recover", "abc", "warning", "ranex.recover"),
        ("ranex.branch", "gone", "problem", "cannot be found"),
        ("ranex.key", "/no/such/key", "problem", "cannot read"),
        ("ranex.judgeKey", "/no/such/key", "problem", "cannot read"),
    ],
)
def test_a_risky_setting_is_named(world, setting, value, level, said):
    clone = world.gated()
    clone.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/origin/*")
    assert said not in findings(clone, level)
    clone.git("config", "--add", setting, value)
    assert said in findings(clone, level)


def test_a_strangers_key_and_an_open_one(world):
    clone = world.gated()
    assert "not in the policy" in findings(clone, "problem", key="stranger")
    world.key("ada").chmod(0o644)
    assert "chmod 600" in findings(clone, "problem")


def test_an_invalid_policy_is_a_problem_once_it_is_in_force(world):
    clone = world.gated()
    clone.commit({POLICY: "version: [\n"})
    assert POLICY in findings(clone, "warning") and not findings(clone, "problem")
    clone.lands("--no-verify")
    assert POLICY in findings(clone, "problem")


def test_unshared_notes(world):
    clone = world.gated()
    clone.ranex("run")
    assert "git ranex sync" in findings(clone, "warning")
    clone.ranex("sync")
    assert "git ranex sync" not in findings(clone, "warning")


@pytest.mark.parametrize(("sandbox", "level"), [("auto", "warning"), ("required", "problem")])
def test_a_sandbox_that_does_not_work(world, monkeypatch, sandbox, level):
    clone = world.gated(world.policy({"tests": {"run": "make", "sandbox": sandbox}}))
    monkeypatch.setenv("PATH", str(script(world.root / "bin/bwrap", "exit 1").parent), prepend=":")
    assert "no sandbox" in findings(clone, level)


def test_an_owner_key_that_agents_can_read(world):
    clone = project(world)
    told = init(clone, "--agents")
    follow(clone, told["next"])
    assert "no passphrase" in findings(clone, "warning")
    clone.call(
        need("ssh-keygen"), "-p", "-P", "", "-N", "a passphrase", "-f", told["keys"][0]["path"]
    )
    assert "no passphrase" not in findings(clone, "warning")


def test_a_repository_with_no_remote_is_told_what_is_not_gated(world):
    clone = world.gated()
    assert "no remote" not in findings(clone, "warning")
    clone.git("remote", "remove", "origin")
    assert "no remote" in findings(clone, "warning")
