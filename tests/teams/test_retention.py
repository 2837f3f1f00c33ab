import json

from ranex_git.gate import filing
from ranex_git.gate.context import Context
from ranex_git.kernel.records import Run
from ranex_git.records.signer import Signer
from ranex_git.store import journal

from support.sharing import all_lines
from support.world import Clone


def local_refs(clone):
    return clone.git("for-each-ref", "--format=%(refname)", "refs/ranex/").split()


def test_a_worktrees_refs_stay_bounded_and_the_notes_keep_everything(world, monkeypatch):
    work = world.gated()
    monkeypatch.chdir(work.path)
    ctx, signer = Context(), Signer(str(world.key("ada")))
    for number in range(1, 101):
        tree = f"{number:040x}"
        filing.save(ctx, [filing.sign(ctx, signer, (tree,), Run("tests", "d", tree, 0))])
    assert journal.KEPT < len(local_refs(work)) < 90
    work.ranex("gc")
    assert [int(ref[-40:], 16) for ref in local_refs(work)] == list(range(101 - journal.KEPT, 101))
    assert len(all_lines(work)) == 100


def test_gc_frees_a_removed_worktrees_logs_and_keeps_its_evidence(world):
    work = world.gated(world.policy({"tests": {"run": "cat state.txt"}}))
    work.ranex("run")
    work.git("worktree", "add", "-q", "-b", "topic", world.root / "agent")
    agent = Clone(world, world.root / "agent")
    agent.commit({"state.txt": "from the agent"})
    agent.ranex("run")
    assert json.loads(work.ranex("gc", "--json").stdout)["refs"] == 0
    assert "from the agent" in work.ranex("show", "topic", "--logs").stdout
    work.git("worktree", "remove", agent.path)
    assert json.loads(work.ranex("gc", "--all", "--json").stdout) == {"refs": 1, "checkouts": 1}
    assert "from the agent" not in work.ranex("show", "topic", "--logs").stdout
    assert work.causes("topic") == {}
    assert "| good" in work.ranex("show", "--logs").stdout
