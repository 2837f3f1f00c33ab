import json

import pytest

from support.forges import REPO, TOKEN
from support.pulls import Project, pull_event

POLICY = ".ranex/policy.yaml"
MAIN = "ranex/main"


def audit(project, start):
    auditor = project.job()
    auditor.ranex("sync", "--fetch-only")
    return json.loads(auditor.ranex("audit", f"{start}..origin/main", "--json").stdout)


def test_only_a_pass_posts_success(world, forge):
    project = Project(world, forge)
    head = project.propose({"state.txt": "bad\n"}, prove=False)
    for _ in range(2):
        project.status(expect=3)
        assert forge.states(head) == {MAIN: forge.waiting}
    project.work.ranex("run", expect=1)
    project.status(expect=1)
    assert forge.states(head) == {MAIN: forge.failed}
    head = project.propose({"state.txt": "good now\n"})
    assert f"posted {MAIN}: success on {head[:7]}" in project.status().stdout
    assert forge.states(head) == {MAIN: "success"}


def test_a_shallow_ci_checkout_verifies_a_teammates_evidence(world, github):
    project = Project(world, github)
    head = project.propose()
    job = project.job("--depth=1")
    job.ranex("status", env=project.in_actions(pull_event(head)))
    assert github.states(head) == {MAIN: "success"}
    assert github.posts[0][1]["target_url"] == f"{github.site}/{REPO}/actions/runs/77"
    assert job.note(f"{head}^{{tree}}") == project.work.note()


def test_the_merged_tree_is_judged_on_the_real_tip_and_audit_accepts_its_squash(world, github):
    project = Project(world, github)
    work, head = project.work, project.propose()
    project.status()
    project.land({"other.txt": "other\n"})
    told = json.loads(project.status("--json", expect=3).stdout)["verdict"]
    assert github.states(head) == {MAIN: "pending"}
    work.git(*told["next"][0][1:])
    project.status()

    start, lander = work.git("rev-parse", "origin/main"), project.job()
    lander.git("merge", "-q", "--squash", "origin/topic")
    lander.commit()
    lander.lands()
    assert audit(project, start)["clean"]


@pytest.mark.parametrize("base", [(), ("--base", "HEAD"), ("--base", "HEAD~"), ("--base", "main")])
def test_a_candidates_policy_is_never_in_force(world, github, base):
    project = Project(world, github, world.policy(signers=("ada", "bob")))
    work = project.work
    theirs = world.policy({"easy": {"run": "true"}}, ("ada", "bob")) | {
        "roles": {"owners": ["bob"]}
    }
    work.commit({POLICY: theirs})
    work.git("branch", "-f", "main")
    head = project.propose({"state.txt": "bad\n"}, prove=False)
    work.ranex("run", key="bob")  # the local main is ahead, and passes it
    project.status(*base, expect=3)
    assert github.states(head) == {MAIN: "pending"}


def test_a_pull_request_cannot_bring_the_first_policy(world, github):
    project = Project(world, github)
    work = project.work
    work.git("switch", "-q", "--orphan", "bare")
    work.commit({"state.txt": "good\n"})
    work.git("push", "-qf", "origin", "HEAD:main")
    project.propose({POLICY: world.policy()})
    assert "cannot bring its own" in project.status(expect=2).stderr
    assert github.posts == []


def test_a_success_for_another_target_never_has_mains_name(world, github):
    policy = world.policy()
    policy["gates"]["main"]["refs"] += ["refs/heads/release/*"]
    policy["gates"]["dev"] = {"refs": ["refs/heads/dev", "refs/tags/d*"], "require": ["tests"]}
    project = Project(world, github, policy)
    for branch in "release/1", "dev", "free":
        project.work.git("push", "-q", "origin", f"main:refs/heads/{branch}")
    head = project.propose()
    project.status("--target", "release/1")
    project.status("--target", "dev")
    expected = {"ranex/main@release/1": "success", "ranex/dev": "success"}
    assert github.states(head) == expected
    assert "no gate matches" in project.status("--target", "free", expect=2).stderr
    project.status("--target", "free", "--allow-ungated")
    assert github.states(head) == expected


def test_every_gate_gets_a_status_within_the_forges_limits(world, forge):
    claims = {f"{'é𠮷' * 20}{n}": {"run": "true"} for n in range(4)}
    policy = world.policy(claims)
    policy["gates"]["𠮷"] = {"refs": ["refs/heads/*"], "require": list(claims)}
    project = Project(world, forge, policy)
    head = project.propose(prove=False)
    project.status(expect=3)
    assert forge.states(head) == dict.fromkeys((MAIN, "ranex/%F0%A0%AE%B7"), forge.waiting)


def _damage_notes(project):
    remote = project.world.remote
    (remote.path / "refs/notes/ranex/evidence").write_text(remote.git("rev-parse", "main:") + "\n")


ERRORS = {
    "policy.yaml": lambda project: project.land({POLICY: "version: ["}),
    "conflicts": lambda project: project.land({"new.txt": "theirs\n"}),
    "not a commit": _damage_notes,
    "cannot fetch": lambda project: project.world.remote.git("update-ref", "-d", "refs/heads/main"),
    "no remote is": lambda project: project.work.git(
        "remote", "set-url", "origin", f"{project.forge.site}/someone/widgets.git"
    ),
}


@pytest.mark.parametrize("cause", ERRORS)
def test_an_error_takes_an_earlier_success_back(world, forge, cause):
    project = Project(world, forge)
    head = project.propose()
    others = {f"ci/{n}": "success" for n in range(120)}
    forge.posts += [(head, {forge.name: name, "state": "success"}) for name in others]
    project.status()
    ERRORS[cause](project)
    assert cause in project.status(expect=2).stderr
    assert forge.states(head) == {**others, MAIN: forge.error}


def test_a_success_that_cannot_be_taken_back_is_reported(world, github):
    project = Project(world, github)
    head = project.propose()
    github.posts += [(head, {"context": MAIN, "state": "success"})] * 1000
    said = project.status(expect=2).stderr
    assert "maximum number of statuses" in said
    assert "an earlier success may still stand" in said


def test_notes_that_cannot_be_pushed_are_a_warning(world, github):
    project = Project(world, github)
    head = project.propose()
    world.remote.git("config", "receive.hideRefs", "refs/notes")
    assert "warning: the verdict was not shared" in project.status().stderr
    assert github.states(head) == {MAIN: "success"}


def test_a_dry_run_needs_no_token_and_changes_nothing(world, forge):
    project = Project(world, forge)
    head = project.propose()
    shown = project.status("--dry-run", "--json", env={"RANEX_TOKEN": ""})
    (request,) = json.loads(shown.stdout)["requests"]
    assert request["url"] == f"{forge.api}{forge.root}/statuses/{head}"
    assert (forge.requests, project.work.note(ref="verdicts")) == ([], [])
    assert "set RANEX_TOKEN" in project.status(env={"RANEX_TOKEN": ""}, expect=2).stderr
    project.status()
    assert forge.posts == [(head, request["body"])]


def test_a_comment_refreshes_the_status_after_a_review(world, github):
    project = Project(world, github, world.policy(signers=("ada", "bob"), review={"by": ["bob"]}))
    work, head = project.work, project.propose()
    github.documents["/pulls/5"] = pull_event(head)["pull_request"]
    env, job = project.in_actions({"issue": {"number": 5, "pull_request": {}}}), project.job()
    work.ranex("submit")
    for answer, code, state in (("approve",), 0, "success"), (("reject", "-m", "No"), 1, "failure"):
        work.ranex(*answer, key="bob", expect=None)
        work.ranex("sync")
        job.ranex("status", env=env, expect=code)
        assert github.states(head) == {MAIN: state}


def _queue_events(commit):
    branch = f"gh-readonly-queue/main/pr-2-{commit}"
    return (
        {"merge_group": {"head_sha": commit, "base_ref": "refs/heads/main"}},
        {"workflow_run": {"event": "merge_group", "head_sha": commit, "head_branch": branch}},
    )


@pytest.mark.parametrize("first_approved", [True, False])
def test_a_queue_commit_passes_only_with_every_entry_ahead_of_it(world, github, first_approved):
    review = {"by": ["bob"], "binds": "change"}
    project = Project(world, github, world.policy(signers=("ada", "bob", "ci"), review=review))
    work = project.work
    start = work.git("rev-parse", "main")
    for name, approved in ("one", first_approved), ("two", True):
        work.git("switch", "-qc", name, "main")
        work.commit({name: name})
        work.ranex("submit")
        if approved:
            work.ranex("approve", key="bob")
    work.git("switch", "-qc", "queue", "main")
    for name in "one", "two":
        work.git("merge", "-q", "--no-ff", "--no-edit", name)
    commit = work.git("rev-parse", "HEAD")
    work.git("push", "-q", "origin", "queue")
    work.ranex("sync")

    results = world.root / "results.json"
    run, post = _queue_events(commit)
    project.job().ranex("status", "--run-to", results, env=project.in_actions(run))
    options = {"env": project.in_actions(post), "key": "ci", "expect": 0 if first_approved else 3}
    project.job().ranex("status", "--sign-from", results, **options)
    assert github.states(commit) == {MAIN: "success" if first_approved else "failure"}
    if first_approved:
        work.lands()
        assert len(audit(project, start)["landings"]) == 2


def test_gitlab_gets_no_loose_success_for_another_target(world, gitlab):
    project = Project(world, gitlab, world.policy(refs=["refs/heads/*"]))
    project.work.git("push", "-q", "origin", "main:refs/heads/dev")
    head = project.propose()
    asked = {"sha": head, "source_branch": "topic"}
    gitlab.documents["/merge_requests/1"] = {**asked, "target_branch": "dev"}
    gitlab.documents["/merge_requests/2"] = {**asked, "target_branch": "main"}
    assert "nothing was posted" in project.status("--pull", "1").stderr
    project.status("--pull", "2")
    ((_, body),) = gitlab.posts
    assert (body["name"], body["ref"]) == (MAIN, "topic")


@pytest.mark.parametrize("kind", ["detached", "merge_train", "merged_result"])
def test_on_gitlab_the_status_joins_the_jobs_own_pipeline(world, gitlab, kind):
    project = Project(world, gitlab)
    head = project.propose()
    trial = kind == "merged_result"
    own = project.propose({"trial.txt": "unproven"}, prove=False) if trial else head
    env = {
        "GITLAB_CI": "true",
        "GITLAB_TOKEN": TOKEN,
        "CI_API_V4_URL": gitlab.api,
        "CI_PROJECT_PATH": REPO,
        "CI_PIPELINE_ID": "9",
        "CI_COMMIT_SHA": own,
        "CI_MERGE_REQUEST_EVENT_TYPE": kind,
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": head if trial else "",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }
    project.job().ranex("status", env=env)
    ((commit, body),) = gitlab.posts
    assert (commit, body["state"], body["pipeline_id"]) == (own, "success", 9)
    assert "ref" not in body


@pytest.mark.parametrize(
    "event", [[], pull_event("--upload-pack=x"), pull_event("1" * 40, "a:refs/heads/b")]
)
def test_a_malformed_event_is_an_error(world, github, event):
    project = Project(world, github)
    project.work.ranex("status", env=project.in_actions(event), expect=2)
    assert github.posts == []
