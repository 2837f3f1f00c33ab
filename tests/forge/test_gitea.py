"""A real Gitea, with branch protection on."""

import json

import pytest

from ranex_git.forge.finding import Level
from ranex_git.forge.protection import inspect
from ranex_git.gate.context import Context

from support.gitea import eventually, serving
from support.pulls import actions_env, run_action
from support.world import Clone

pytestmark = pytest.mark.xdist_group("gitea")
PROTECTION = {
    "rule_name": "main",
    "enable_status_check": True,
    "status_check_contexts": ["ranex/main"],
    "block_on_outdated_branch": True,
    "block_admin_merge_override": True,
}


@pytest.fixture(scope="module")
def gitea():
    with serving(["ada", "bob"]) as server:
        yield server


class Hosted:
    def __init__(self, gitea, world, name, policy=None):
        self.gitea, self.world, self.repo = gitea, world, f"ada/{name}"
        gitea.api("POST", "/user/repos", {"name": name, "private": True, "default_branch": "main"})
        self.work = work = world.gated(policy, hooks=False)
        work.git("remote", "set-url", "origin", gitea.remote(self.repo))
        work.git("config", "ranex.forge", "gitea")
        work.git("push", "-q", "origin", "main")
        self.start = work.git("rev-parse", "HEAD")
        eventually(lambda: gitea.call("GET", f"/repos/{self.repo}/branches/main").is_success)
        work.git("switch", "-qc", "topic")

    def api(self, method, path, *args, **options):
        return self.gitea.api(method, f"/repos/{self.repo}{path}", *args, **options)

    def open(self, head="topic", user="ada"):
        body = {"title": "Change", "head": head, "base": "main"}
        path = f"/repos/{self.repo}/pulls"
        eventually(lambda: self.gitea.call("POST", path, body, user).is_success)

    def push(self, files):
        head = self.work.commit(files)
        self.work.git("push", "-q", "origin", "topic")
        return head

    def merge(self, head):
        """Returns Gitea's answer, once it has looked at this head."""
        ref = "refs/pull/1/head"
        eventually(lambda: self.work.git("ls-remote", "origin", ref).startswith(head))

        def attempt():
            answer = self.gitea.call("POST", f"/repos/{self.repo}/pulls/1/merge", {"Do": "squash"})
            return "try again later" not in answer.text and answer

        return eventually(attempt)

    def assert_blocked(self, head):
        answer = self.merge(head)
        assert answer.status_code == 405
        assert "status checks" in answer.text

    def states(self, head):
        listed = self.api("GET", f"/commits/{head}/status")["statuses"] or []
        return {one["context"]: one["status"] for one in listed}

    def status(self, *args, expect):
        env = {"RANEX_TOKEN": self.gitea.tokens["ada"]}
        return self.work.ranex("status", *args, env=env, expect=expect)

    def assert_audited(self):
        remote = self.gitea.remote(self.repo)
        Clone(self.world, self.world.root).git("clone", "-q", remote, "auditor")
        auditor = Clone(self.world, self.world.root / "auditor")
        assert auditor.git("rev-list", "--count", "origin/main") == "2"
        auditor.ranex("audit", f"{self.start}..origin/main", expect=1)
        auditor.ranex("sync", "--fetch-only")
        audit = auditor.ranex("audit", f"{self.start}..origin/main", "--json")
        assert len(json.loads(audit.stdout)["landings"]) == 1


def test_only_a_pass_for_the_head_lets_a_pull_request_merge(gitea, world):
    hosted = Hosted(gitea, world, "lifecycle")
    hosted.api("POST", "/branch_protections", PROTECTION)
    head = hosted.push({"state.txt": "bad\n"})
    hosted.open()
    hosted.assert_blocked(head)

    hosted.status("--pull", "1", expect=3)
    assert hosted.states(head) == {"ranex/main": "pending"}
    hosted.assert_blocked(head)

    hosted.work.ranex("run", expect=1)
    hosted.status(expect=1)
    assert hosted.states(head) == {"ranex/main": "failure"}
    hosted.assert_blocked(head)

    head = hosted.push({"state.txt": "good again\n"})
    hosted.work.ranex("run")
    hosted.status(expect=0)
    assert hosted.states(head) == {"ranex/main": "success"}

    head = hosted.push({"more.txt": "more\n"})
    hosted.assert_blocked(head)

    hosted.work.ranex("run")
    hosted.status(expect=0)
    hosted.status("--target", "nowhere", expect=2)
    assert hosted.states(head) == {"ranex/main": "error"}
    hosted.assert_blocked(head)

    hosted.status(expect=0)
    assert hosted.merge(head).status_code == 200
    hosted.assert_audited()


def test_the_action_lands_a_private_fork_with_a_review_and_a_run_by_ci(gitea, world):
    claims = {"tests": {"run": "grep -q good state.txt", "by": ["ci"]}}
    policy = world.policy(claims, ("ada", "bob", "ci"), review={"by": ["ada"]})
    hosted = Hosted(gitea, world, "forked", policy)
    hosted.api("POST", "/branch_protections", PROTECTION)
    for repo, owner, guest in (hosted.repo, "ada", "bob"), ("bob/forked", "bob", "ada"):
        invitation = f"/repos/{repo}/collaborators/{guest}"
        gitea.call("PUT", invitation, {"permission": "read"}, owner).raise_for_status()
        if owner == "ada":
            hosted.api("POST", "/forks", {}, user="bob")
    work, fork = hosted.work, gitea.remote("bob/forked", "bob")
    head = work.commit({"new.txt": "new\n"})
    work.git("push", "-q", fork, "topic")
    work.ranex("submit", key="bob", expect=None)
    work.ranex("sync", fork)
    hosted.open("bob:topic", "bob")

    comment = {"issue": {"number": 1, "pull_request": {}}, "comment": {"body": "/ranex"}}
    env = {**actions_env(world.root, comment, gitea.site, hosted.repo), "GITEA_ACTIONS": "true"}
    summary = world.root / "summary.md"
    inputs = {"token": gitea.tokens["ada"], "results": world.root / "out/results.json"}
    ran = run_action(world, env, mode="run", **inputs)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert hosted.states(head) == {}

    inputs["key"] = world.key("ci").read_text().strip()
    posted = run_action(world, {**env, "GITHUB_STEP_SUMMARY": str(summary)}, **inputs)
    assert posted.returncode == 3, posted.stdout + posted.stderr
    assert "NOT" in summary.read_text()
    hosted.assert_blocked(head)

    Clone(world, world.root).git("clone", "-q", gitea.remote(hosted.repo), "reviewer")
    reviewer = Clone(world, world.root / "reviewer")
    reviewer.git("fetch", "-q", "origin", "refs/pull/1/head")
    reviewer.ranex("sync")
    reviewer.ranex("approve", head, key="ada")
    reviewer.ranex("sync")
    posted = run_action(world, env, **inputs)
    assert posted.returncode == 0, posted.stdout + posted.stderr
    assert hosted.merge(head).status_code == 200
    hosted.assert_audited()

    left = [path for path in (world.root / "runner").glob("ranex.*/**/*") if path.is_file()]
    for secret in inputs["token"], "PRIVATE KEY":
        assert not [path for path in left if secret.encode() in path.read_bytes()]
        assert secret not in posted.stdout + posted.stderr


def test_the_inspection_reads_the_protection(gitea, world, monkeypatch):
    hosted = Hosted(gitea, world, "inspected")
    monkeypatch.chdir(hosted.work.path)
    monkeypatch.setenv("GITEA_TOKEN", gitea.tokens["ada"])
    hosted.work.git("config", "ranex.apiUrl", gitea.site)
    ctx = Context()
    policy = ctx.policy(ctx.policy_blob(hosted.start), "refs/heads/main")

    def levels(**changes):
        if changes:
            hosted.api("PATCH", "/branch_protections/main", {**PROTECTION, **changes})
        return [finding.level for finding in inspect(ctx, policy, "main")]

    assert levels() == [Level.problem]
    hosted.api("POST", "/branch_protections", PROTECTION)
    assert levels() == [Level.ok, Level.ok]
    assert levels(block_on_outdated_branch=False) == [Level.ok, Level.problem]
    assert levels(status_check_contexts=["ranex/*"]) == [Level.problem, Level.ok]
    assert levels(enable_status_check=False) == [Level.problem]
    assert levels(block_admin_merge_override=False) == [Level.ok, Level.ok, Level.warning]
    assert levels(enable_push=True) == [Level.ok, Level.ok, Level.warning]

    gitea.call("PUT", f"/repos/{hosted.repo}/collaborators/bob", {"permission": "write"})
    monkeypatch.setenv("GITEA_TOKEN", gitea.tokens["bob"])
    assert levels() == [Level.ok, Level.warning]
