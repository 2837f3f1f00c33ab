"""A check sees the subject, and neither the user's working files nor their secrets."""

import os
import socket
import sysconfig
import venv

import pytest

from support.gating import GOOD, bwrap, cause, payload, proven, without_sandbox
from support.programs import need
from support.suites import PYTEST, SCRIPTED, tap

SECRET = "s3cr3t-0f-the-deploy"


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.parametrize("where", ["work/.venv", "outside"])
def test_an_editable_install_does_not_pass_a_broken_commit(world, where, sandbox):
    test = "import shop\ndef test_price(): assert shop.PRICE == 2\n"
    files = {"src/shop.py": "PRICE = 2\n", "test_shop.py": test, ".gitignore": ".venv\n*.pyc\n"}
    claim = PYTEST | {"run": f"test -e own && export PYTHONPATH=src; {PYTEST['run']}"}
    clone = world.gated(world.policy({"tests": claim}), files)
    venv.create(world.root / where, symlinks=True)
    (site,) = (world.root / where).glob("lib/*/site-packages")
    (site / "tools.pth").write_text(sysconfig.get_path("purelib"))
    (site / "__editable__.shop.pth").write_text(f"{clone.path}/src\n")
    plain = {"PATH": os.environ["PATH"]} if sandbox else without_sandbox(world)
    active = {"PATH": f"{world.root / where}/bin:{plain['PATH']}"}
    clone.commit({"src/shop.py": "PRICE = 1\n"})
    clone.write({"src/shop.py": "PRICE = 2\n"})
    assert (
        clone.call("python", "-c", "import shop; 1 / (shop.PRICE - 1)", env=active).returncode == 0
    )
    assert clone.call("git", "ranex", "run", env=active).returncode in (1, 3)
    clone.blocked()
    clone.commit({"own": ""})
    clone.ranex("run", "--base", "HEAD", env=plain)


def test_node_finds_no_package_in_the_users_node_modules(world):
    need("node")
    files = {"it.test.js": "require('undeclared');\n", ".gitignore": "/node_modules\n"}
    claim = {"run": "node --test", "setup": "test ! -d vendor || cp -r vendor node_modules"}
    clone = world.gated(world.policy({"tests": claim}), files)
    clone.commit({"node_modules/undeclared/index.js": "", **GOOD})
    assert clone.call("node", "--test").returncode == 0
    env = {"NODE_PATH": str(clone.path / "node_modules"), **without_sandbox(world)}
    clone.ranex("run", env=env, expect=1)
    assert "Cannot find module" in clone.ranex("show", "--logs").stdout
    clone.blocked()
    proven(clone, {"vendor/undeclared/index.js": ""})
    clone.lands()


def test_the_sandbox_hides_the_key_and_our_environment(world):
    bwrap()
    claims = {
        "key": {"run": f"! grep -q 'PRIVATE KEY' {world.key('ada')}"},
        "environment": {"run": "! grep -qsa 'UNSHARED=[0-9]' /proc/$PPID/environ"},
        "files": {"run": f"! test -e {world.root}/work/untracked"},
    }
    clone = world.gated(world.policy(claims), hooks=False)
    clone.write({"untracked": ""})
    assert "no sandbox" not in clone.ranex("run", env={"UNSHARED": "1"}).stderr
    clone.commit()
    clone.ranex("run", env={"UNSHARED": "1", **without_sandbox(world)}, expect=1)
    assert set(clone.causes()) == set(claims)


def test_a_claim_that_requires_the_sandbox_does_not_run_without_it(world):
    bwrap()
    clone = world.gated(world.policy({"tests": {"run": "true", "sandbox": "required"}}))
    clone.commit(GOOD)
    assert "bubblewrap" in clone.ranex("run", env=without_sandbox(world), expect=3).stderr
    clone.blocked()
    clone.ranex("run")
    clone.lands()


def test_shared_notes_hold_no_secret_path_host_name_or_log(world):
    names = 'ok - uses $TOKEN" "ok - in $PWD/file" "not ok - $TOKEN'
    run = f'echo "only-in-the-log $TOKEN"; printf "%s\\n" 1..3 "{names}" > report.tap'
    clone = world.gated(world.policy({"tests": SCRIPTED | {"run": run, "env": ["TOKEN"]}}))
    clone.commit(GOOD)
    done = clone.ranex("run", env={"TOKEN": SECRET}, expect=1)
    assert cause(clone)["detail"]["counts"] == {"failed": 1}
    clone.blocked(env={"TOKEN": SECRET})
    remote = world.remote
    lines = remote.note(clone.git("rev-parse", "HEAD^{tree}"))
    assert lines and remote.git("rev-parse", "refs/notes/ranex/verdicts")
    stored = remote.git("log", "--glob=refs/notes/*", "-p", "--format=raw")
    stored += "".join(str(payload(line)) for line in lines)
    assert "uses " in stored
    for private in (SECRET, str(world.root), "only-in-the-log", socket.gethostname()):
        assert private not in stored or len(private) < 6  # so short a name may occur by chance
    assert SECRET not in done.stderr + clone.ranex("show", "--logs").stdout


def test_a_huge_report_makes_a_small_note_and_its_list_is_stored_once(world):
    files = tap(*(f"suite::test_{number}" for number in range(100_000)))
    clone = world.gated(world.policy({"tests": SCRIPTED}), files)
    proven(clone)
    assert len("\n".join(clone.note())) < 4096
    listed = clone.git("ls-tree", "-r", "--format=%(objectsize)", "refs/notes/ranex/evidence")
    assert sum(int(size) > 4096 for size in listed.split()) == 1
    assert "passed 100000 tests" in clone.lands()
