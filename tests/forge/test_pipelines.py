import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from ranex_git.errors import RanexError
from ranex_git.onboard.pipelines import FORGES, write

from support.forges import REPO, TOKEN
from support.programs import need
from support.pulls import ACTION, Project, run_action


def written(root, forge, branch="main"):
    names = [line[6:] for line in write(str(root), forge, branch) if line.startswith("wrote ")]
    return {name: yaml.safe_load((root / name).read_text()) for name in names}


@pytest.mark.parametrize("forge", ["github", "gitea"])
def test_actionlint_accepts_the_workflows_and_their_use_of_the_action(world, forge):
    work = world.repository()
    (work.path / ".git-ranex").mkdir()
    shutil.copy(ACTION, work.path / ".git-ranex")
    # GitHub has retired the artifact actions that Gitea needs.
    retired = ["-ignore", 'artifact@v3" action is too old'] * (forge == "gitea")
    done = work.call(need("actionlint"), *retired, *written(work.path, forge, "1.0"))
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize("forge", ["github", "gitea"])
def test_the_candidate_is_kept_from_secrets_and_scripts(tmp_path, forge):
    workflow, *others = written(tmp_path, forge).values()
    jobs = workflow["jobs"]
    assert not {"pull_request", "merge_group", "push"} & set(workflow[True])  # YAML's `on`
    assert "secrets." not in json.dumps([jobs["run"], others])
    assert set(jobs["run"]["permissions"].values()) == {"read"}
    steps = [*jobs["run"]["steps"], *jobs["status"]["steps"]]
    steps += yaml.safe_load(ACTION.read_text())["runs"]["steps"]
    assert not [step for step in steps if "${{" in step.get("run", "")]
    assert not [step for step in steps if "checkout" in step.get("uses", "")]


def test_the_source_comes_from_variables_that_must_be_set(world):
    source = world.gated(hooks=False)
    workflow = written(world.root, "github")[".github/workflows/ranex.yml"]
    script = ("bash", "-ec", workflow["jobs"]["status"]["steps"][0]["run"])
    done = source.call(*script, cwd=world.root, env={"SOURCE": "", "REF": ""})
    assert (done.returncode, "RANEX_SOURCE" in done.stdout) == (2, True)
    env = {"SOURCE": source.path.as_uri(), "REF": source.git("rev-parse", "HEAD")}
    assert source.call(*script, cwd=world.root, env=env).returncode == 0
    assert (world.root / ".git-ranex/state.txt").exists()


def test_the_action_will_not_run_checks_beside_the_key(world):
    done = run_action(world, {}, mode="run", key="secret", results="out.json", token="")
    assert (done.returncode, "must not have the key" in done.stdout) == (2, True)


def test_the_gitlab_jobs_run_then_sign_and_post(world, gitlab):
    project = Project(world, gitlab, world.policy(signers=("ada", "ci")))
    head = project.propose(prove=False)
    pipeline = written(world.root, "gitlab")[".gitlab/ranex.yml"]
    fetch, _, prepare = pipeline[".ranex"]["before_script"]
    install = f'mkdir "$work/venv"; ln -s "{Path(sys.executable).parent}" "$work/venv/bin"'
    common = {
        **pipeline[".ranex"]["variables"],
        "TMPDIR": str(world.root),
        "RANEX_SOURCE": project.work.path.as_uri(),
        "RANEX_REF": "main",
        "GITLAB_CI": "true",
        "CI_SERVER_URL": gitlab.site,
        "CI_API_V4_URL": gitlab.api,
        "CI_PROJECT_DIR": str(world.root),
        "CI_PIPELINE_ID": "9",
        "CI_COMMIT_SHA": head,
        "CI_MERGE_REQUEST_PROJECT_PATH": REPO,
        "CI_MERGE_REQUEST_PROJECT_URL": str(world.root / REPO),
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }

    def job(name, expect, **env):
        script = "\n".join([fetch, install, prepare, *pipeline[name]["script"]])
        done = project.work.call("sh", "-ec", script, env={**common, **env})
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout

    secrets = {"RANEX_TOKEN": TOKEN, "RANEX_KEY": str(world.key("ci"))}
    assert "RANEX_SOURCE" in job("ranex-run", 2, RANEX_SOURCE="")
    assert "environment scope" in job("ranex-run", 2, **secrets)
    job("ranex-status", 3, **secrets)
    job("ranex-run", 0)
    (artifact,) = pipeline["ranex-run"]["artifacts"]["paths"]
    gitlab.documents = {
        "/pipelines/9/jobs": [{"id": 4, "name": "ranex-run"}, {"id": 5, "name": "ranex-status"}],
        f"/jobs/4/artifacts/{artifact}": json.loads((world.root / artifact).read_text()),
    }
    job("ranex-status", 0, **secrets)
    assert gitlab.states(head) == {"ranex/main": "success"}


@pytest.mark.parametrize("forge", FORGES)
def test_nothing_is_overwritten(tmp_path, forge):
    names = list(written(tmp_path, forge))
    (tmp_path / names[0]).write_text("mine")
    assert write(str(tmp_path), forge, "main")[0].startswith(f"kept {names[0]}")
    assert (tmp_path / names[0]).read_text() == "mine"


def test_giteas_workflow_does_not_hide_those_in_githubs_folder(tmp_path):
    (tmp_path / ".github/workflows").mkdir(parents=True)
    assert list(written(tmp_path, "gitea")) == [".github/workflows/ranex.yml"]


def test_a_branch_that_a_forge_would_expand_and_a_link_are_refused(tmp_path, home):
    with pytest.raises(RanexError, match="cannot name"):
        write(str(tmp_path), "github", "${{secrets.X}}")
    (tmp_path / ".gitlab").symlink_to(home)
    with pytest.raises(RanexError, match="symbolic link"):
        write(str(tmp_path), "gitlab", "main")
