import sys

import pytest

from ranex_git.forge.protection import inspect
from ranex_git.gate.context import Context

from support.forges import REPO, TOKEN

MAIN = "ranex/main"
APP = 15368


@pytest.fixture
def findings(world, monkeypatch):
    work = world.gated(hooks=False)
    monkeypatch.chdir(work.path)
    monkeypatch.setenv("RANEX_TOKEN", TOKEN)

    def read(forge):
        work.git("remote", "set-url", "origin", f"{forge.site}/{REPO}.git")
        work.git("config", "ranex.forge", forge.kind)
        ctx = Context()
        policy = ctx.policy(ctx.policy_blob(ctx.repo.commit("HEAD").id), "refs/heads/main")
        return inspect(ctx, policy, "refs/heads/main")

    return read


def levels(findings):
    return " ".join(finding.level for finding in findings)


def classic(context=MAIN, app=APP, level="everyone", strict=True):
    checks = {"contexts": [context], "checks": [{"context": context, "app_id": app}]}
    summary = {"required_status_checks": {**checks, "enforcement_level": level}}
    full = 403 if strict is None else {"required_status_checks": {**checks, "strict": strict}}
    return {"/branches/main": {"protection": summary}, "/branches/main/protection": full}


def ruleset(*others, strict=True):
    parameters = {
        "required_status_checks": [{"context": MAIN, "integration_id": APP}],
        "strict_required_status_checks_policy": strict,
    }
    rules = [
        *({"type": t} for t in others),
        {"type": "required_status_checks", "parameters": parameters},
    ]
    return {"/branches/main": {"protected": True}, "/rules/branches/main": rules}


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ({"/branches/main": {"protected": False}}, "problem"),
        (classic(), "ok ok"),
        (classic(level="off"), "problem"),
        (classic(context="build"), "problem ok"),
        (classic(app=None), "warning ok"),
        (classic(strict=False), "ok problem"),
        (classic(strict=None), "ok warning"),
        (classic(level="non_admins"), "ok ok warning"),
        (ruleset(), "ok ok"),
        (ruleset(*["deletion"] * 150), "ok ok"),
        (ruleset(strict=False), "ok problem"),
        (ruleset("merge_queue", strict=False), "ok ok"),
        ({"/branches/main": {"protection": [1]}, "/rules/branches/main": [None]}, "problem"),
        ({}, "warning"),
    ],
)
def test_github(findings, github, documents, expected):
    github.documents = documents
    assert levels(findings(github)) == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "ok ok"),
        ({"only_allow_merge_if_pipeline_succeeds": False}, "problem ok"),
        ({"allow_merge_on_skipped_pipeline": True}, "problem ok"),
        ({"merge_method": "merge"}, "ok problem"),
        (
            {
                "merge_method": "merge",
                "merge_trains_enabled": True,
                "merge_pipelines_enabled": True,
            },
            "ok ok",
        ),
        ({"ci_config_path": None}, "ok ok warning"),
        ({"merge_method": None}, "warning"),
    ],
)
def test_gitlab(findings, gitlab, changes, expected):
    gitlab.documents[""] = {
        "only_allow_merge_if_pipeline_succeeds": True,
        "merge_method": "ff",
        "ci_config_path": f".gitlab/ranex.yml@{REPO}:main",
        **changes,
    }
    assert levels(findings(gitlab)) == expected


def test_without_a_token_nothing_is_asked(findings, github, monkeypatch):
    monkeypatch.delenv("RANEX_TOKEN")
    (finding,) = findings(github)
    assert "was not checked" in finding.message
    assert github.requests == []


def test_a_remote_that_is_no_forge_costs_nothing(world):
    program = (
        "import sys; from ranex_git.forge.protection import Context, inspect;"
        "print(inspect(Context(), None, 'main'), 'httpx' in sys.modules)"
    )
    env = {"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": REPO}
    assert (
        world.gated(hooks=False).call(sys.executable, "-c", program, env=env).stdout == "[] False\n"
    )
