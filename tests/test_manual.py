"""The manual's `sh` examples, run as they are written. docs/reviews.md has its own test."""

import json
import re

import pytest

from support.manual import ROOT, examples
from support.programs import need
from support.world import Clone


def succeeds(clone, page, **options):
    done = clone.call("sh", "-exc", examples(page), **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readme_gates_a_push(world):
    need("make")
    work = world.repository()
    work.git("config", "--unset", "ranex.key")
    work.commit({"Makefile": "test:\n\ttest -e Makefile\n"})
    work.lands("-u", "origin", "main")
    succeeds(work, "README.md")
    assert world.remote.git("rev-parse", "main") == work.git("rev-parse", "HEAD")
    work.commit({"unchecked": ""})
    work.blocked()


def test_a_team_sets_up_a_server(world):
    printed = succeeds(Clone(world, world.root), "docs/teams.md")
    assert "4 landings replayed, 0 unspanned" in printed


def test_stock_tools_verify_a_record_only_against_its_signers_key(world):
    need("ssh-keygen")
    work = world.gated()
    work.ranex("run")
    assert "Good" in succeeds(work, "docs/storage.md", env={"KEY": world.public("ada")})
    other = {"KEY": world.public("other")}
    assert work.call("sh", "-ec", examples("docs/storage.md"), env=other).returncode


def test_prolog_gives_the_same_outcome(world):
    need("swipl")
    work = world.gated()
    work.ranex("run")
    assert json.loads(succeeds(work, "docs/architecture.md"))["proof"] == work.verdict()["proof"]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
