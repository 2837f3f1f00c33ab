"""Protected paths, excuses under review, amendments and recovery."""

import json

from support.reviewing import causes, detail, policy, team, told

POLICY = ".ranex/policy.yaml"


def test_a_protected_path_needs_its_guardians_approval(world):
    work = team(world, protect={"src/limit.py": ["owners"]}, hooks=True)
    work.ranex("submit")
    verdict = told(work, "approve", key="bob")
    assert detail(verdict, "protect")["paths"] == ["src/limit.py"]
    work.blocked()
    verdict = told(work, "reject", key="ada")
    assert causes(verdict) == {"protect": "failed"}
    assert [r["signers"] for r in verdict["requirements"] if r["name"] == "protect"] == [[]]
    work.ranex("approve", key="ada")
    work.lands()


def test_a_guardians_approval_is_no_review_and_their_submission_is_enough(world):
    work = team(world, protect={"src": ["ada"]})
    work.ranex("submit")
    assert list(causes(told(work, "approve", key="ada"))) == ["review"]
    work.commit({"src/limit.py": None, "src/new.py": "1\n"})
    assert list(causes(told(work, "submit", key="ada"))) == ["review"]
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def flaked(world, submitter):
    """A change whose check failed once and passed once."""
    switch = world.root / "service-is-up"
    work = team(world, claims={"tests": {"run": ["test", "-e", str(switch)]}})
    work.ranex("submit", key=submitter, expect=1)
    switch.touch()
    assert causes(told(work, "run", "--force"))["tests"] == "contradicted"
    return work


def test_the_submitters_own_excuse_needs_an_approval_that_saw_it(world):
    work = flaked(world, "ada")
    work.ranex("approve", key="bob")
    verdict = told(work, "excuse", "tests", "--reason", "The service was down", key="ada")
    assert causes(verdict) == {"tests": "contradicted"}
    assert verdict["next"] == [["git", "ranex", "approve", verdict["subject"]["commit"]]]
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def test_another_owners_excuse_stands_alone(world):
    work = flaked(world, "dev")
    work.ranex("approve", key="bob")
    assert told(work, "excuse", "tests", "--reason", "Down", key="ada")["outcome"] == "PASS"


def test_an_answer_made_before_an_excuse_cannot_accept_it(world):
    work = flaked(world, "ada")

    def sign(packet, expect):
        work.ranex(*packet["sign"][2:], "-", key="bob", input='{"checked": ["**"]}', expect=expect)

    early = json.loads(work.ranex("review", "--packet").stdout)
    work.ranex("excuse", "tests", "--reason", "Down", key="ada", expect=None)
    sign(early, 2)
    sign(json.loads(work.ranex("review", "--packet").stdout), 0)
    work.ranex("verdict")


def test_a_broken_check_is_replaced_by_an_amendment_alone(world):
    work = team(world, claims={"tests": {"run": "false"}}, hooks=True)
    world.remote.ranex("install", "--server")
    work.commit({POLICY: policy(world)}, message="Code and policy")
    assert causes(told(work, "submit", key="ada"))["tests"] == "failed"

    work.git("switch", "-qc", "amend", "main")
    work.commit({POLICY: policy(world)}, message="Mend the check")
    work.ranex("submit")
    assert list(causes(told(work, "approve", key="bob"))) == ["protect"]
    work.blocked()
    work.ranex("approve", key="ada")
    work.lands()


def test_a_lost_owner_key_is_recovered_where_the_gate_is_enforced_and_audit_shows_it(world):
    work = team(world, hooks=True)
    world.remote.ranex("install", "--server")
    rules = policy(world)
    rules["principals"]["ada"]["keys"] = [world.public("replacement")]
    work.git("switch", "-qc", "recover", "main")
    recovered = work.commit({POLICY: rules}, message="Replace the lost key")
    blob = work.git("rev-parse", f"HEAD:{POLICY}")
    work.ranex("run", expect=3)
    work.ranex("submit", key="replacement", expect=3)
    work.blocked()

    work.git("config", "ranex.recover", blob)
    assert told(work, "verdict")["policy"]["basis"] == "recovery"
    assert "remote:" in work.blocked()  # the author's own setting is not the server's

    world.remote.git("config", "ranex.recover", blob)
    work.commit({"src/extra.py": "1\n"}, message="And some code")
    work.ranex("run", expect=3)
    work.blocked("--no-verify", "origin", "HEAD:main")
    work.lands("origin", f"{recovered}:refs/heads/main")

    auditor = world.clone("auditor", hooks=False)
    auditor.ranex("sync")
    shown = auditor.ranex("audit", "HEAD~..HEAD", expect=None).stdout
    assert "recovery" in shown and recovered[:7] in shown

    work.git("switch", "-qc", "after", recovered)
    work.commit({".ranex/notes.txt": "1\n"}, message="Owners only")
    work.ranex("submit", key="replacement")
    work.ranex("approve", key="bob")
    work.lands()
