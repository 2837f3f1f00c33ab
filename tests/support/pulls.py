"""A pull request on a stand-in forge, and the CI jobs that look at it."""

import json
import sys
from pathlib import Path

import yaml

from support.forges import REPO, TOKEN
from support.world import Clone

ACTION = Path(__file__).parents[2] / "action.yml"


class Project:
    """`work` is the author's clone, on the branch `topic`."""

    def __init__(self, world, forge, policy=None, files=None):
        self.world, self.forge = world, forge
        world.remote = Clone(world, world.root / f"{REPO}.git")
        forge.repository = world.remote.path
        self.work = world.gated(policy, files, hooks=False)
        self.work.git("switch", "-qc", "topic")
        self._jobs = 0

    def propose(self, files=None, prove=True):
        head = self.work.commit(files or {"new.txt": "new\n"})
        self.work.git("push", "-qf", "origin", "HEAD")
        if prove:
            self.work.ranex("run", expect=None)
            self.work.ranex("sync")
        return head

    def land(self, files, branch="main"):
        """Someone else moves a branch, without the gate."""
        other = self.job()
        other.git("switch", "-q", branch)
        other.commit(files)
        other.git("push", "-q", "origin", branch)

    def job(self, *flags):
        self._jobs += 1
        clone = self.world.clone(f"job{self._jobs}", *flags, hooks=False)
        clone.git("config", "--unset", "ranex.key")
        return clone

    def status(self, *args, clone=None, env=None, **options):
        env = {"RANEX_TOKEN": TOKEN, **(env or {})}
        done = (clone or self.work).ranex("status", *self.forge.options, *args, env=env, **options)
        assert TOKEN not in done.stdout + done.stderr
        return done

    def in_actions(self, event):
        return {
            **actions_env(self.world.root, event, self.forge.site, REPO),
            "GITHUB_API_URL": self.forge.api,
            "GITHUB_TOKEN": TOKEN,
        }


def pull_event(head, target="main", source=REPO):
    head = {"sha": head, "repo": {"full_name": source}}
    return {"pull_request": {"head": head, "base": {"ref": target}}}


def actions_env(folder, event, site, repo):
    (folder / "event.json").write_text(json.dumps(event))
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_PATH": str(folder / "event.json"),
        "GITHUB_SERVER_URL": site,
        "GITHUB_REPOSITORY": repo,
        "GITHUB_RUN_ID": "77",
    }


def run_action(world, env, **inputs):
    """The action's last step as a runner starts it, with this Python in place of the install."""
    action = yaml.safe_load(ACTION.read_text())
    step = action["runs"]["steps"][-1]
    values = {name: found["default"] for name, found in action["inputs"].items()} | inputs
    given = {
        k: str(values[v.strip("${} ").removeprefix("inputs.")]) for k, v in step["env"].items()
    }
    temp = world.root / "runner"
    if not temp.exists():
        (temp / "ranex-venv").mkdir(parents=True)
        (temp / "ranex-venv/bin").symlink_to(Path(sys.executable).parent)
    shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"])
    return Clone(world, world.root).call(*shell, env={**env, **given, "RUNNER_TEMP": str(temp)})
