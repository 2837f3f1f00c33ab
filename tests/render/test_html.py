import json

from ranex_git.render import html

from support import showcase
from support.pages import browse

EXIT = {"PASS": 0, "FAIL": 1, "NOT_PROVEN": 3}
EXPECTED = {
    "FAIL": ["failed: test_sixth_login", "git ranex excuse tests", "Not graded yet"],
    "NOT_PROVEN": ["No test logs in after a failure.", "git ranex review", "src/limit.py:40"],
    "PASS": ["approved by judge", "passed 42 tests, signed by ci", "src/limit.py:52"],
}


def test_each_outcome_in_light_and_on_a_dark_phone(world, tmp_path):
    clone = showcase.team(world)
    for outcome in showcase.story(clone):
        page = clone.ranex("explain", "--format", "html", expect=EXIT[outcome]).stdout
        (tmp_path / f"{outcome}.html").write_text(page)
        light, dark = browse(page, tmp_path), browse(page, tmp_path, width=320, dark=True)
        assert min(light["background"]) > 200 > 50 > max(dark["background"])
        commit = clone.git("rev-parse", "--short=7", "HEAD")
        for words in (outcome, commit, "origin/main", "Rate-limit logins", *EXPECTED[outcome]):
            assert words in light["visible"]
            assert words in dark["visible"]
        assert light["folded"]
        assert bool(light["culprits"]) == (outcome != "PASS")
        terminal = clone.ranex("explain", expect=EXIT[outcome]).stdout
        assert all(f"no  {culprit}" in terminal for culprit in light["culprits"])
        assert "default-src 'none'" in page


def test_logs_appear_only_when_asked_for(world):
    clone = showcase.team(world)
    next(showcase.story(clone))
    for form in ("text", "markdown", "html"):
        explain = ("explain", "--format", form)
        assert "assert 200 == 429" not in clone.ranex(*explain, expect=1).stdout
        assert "assert 200 == 429" in clone.ranex(*explain, "--logs", expect=1).stdout
    refused = clone.ranex("explain", "--format", "prolog", "--logs", expect=2)
    assert "git ranex show --logs" in refused.stderr


def audited(world):
    """A clone with one landing, and then one commit that went round the gate."""
    clone = world.gated(hooks=False)
    clone.ranex("install")
    clone.commit({"a.txt": "a"}, message="Honest")
    clone.ranex("run")
    clone.lands()
    clone.commit({"b.txt": "b"}, message="<img src=x> \x1b[2J\u202e sneaked in")
    clone.lands("--no-verify", "origin", "main")
    return clone


def test_an_audit_shows_what_went_round_the_gate(world, tmp_path):
    clone = audited(world)
    page = clone.ranex("audit", "--format", "html", expect=1).stdout
    seen = browse(page, tmp_path, width=320)
    assert "Not clean" in seen["visible"]
    assert r"<img src=x> \x1b[2J\u202e sneaked in" in seen["visible"]
    assert "Honest" in seen["visible"]
    assert any("unspanned" in bar for bar in seen["bars"])
    assert "\x1b" not in clone.ranex("audit", expect=1).stdout
    honest = clone.ranex("audit", "HEAD~2..HEAD~1", "--format", "html").stdout
    assert "Clean" in browse(honest, tmp_path)["visible"]


def test_an_audit_of_a_thousand_landings_leads_with_the_few_that_matter(world, tmp_path):
    audit = json.loads(audited(world).ranex("audit", "--json", expect=1).stdout)
    real, now = audit["landings"][0], audit["landings"][0]["time"]
    landings = [
        real | {"subject": f"Change {n}.", "time": now - 30 * (1000 - n) ** 2} for n in range(1000)
    ]
    broken = {"stands": False, "answer": "record_changed", "problem": "its digest differs"}
    landings[100] |= {"recovery": True, "basis": "recovery"}
    landings[300] |= {"since": [{"claim": "review", "cause": "failed"}]}
    landings[500] |= {"replay": real["replay"] | broken}
    page = html.audit_page(audit | {"landings": landings, "commits": 1002})
    (tmp_path / "audit.html").write_text(page)
    seen = browse(page, tmp_path, width=320)
    for words in ("Change 100.", "ranex.recover", "today: review failed", "its digest differs"):
        assert words in seen["visible"]
    assert "Change 200." not in seen["visible"]
    assert all(f"Change {n}." in seen["text"] for n in range(1000))
    assert sum(int(bar.split()[0]) for bar in seen["bars"] if "replayed" in bar) == 999
    assert all(any(f in bar for bar in seen["bars"]) for f in ("recovery", "disputed", "no replay"))
    assert len(page) < 500_000


def test_an_audit_with_nothing_in_it_or_a_wild_date():
    audit = {"target": "refs/heads/main", "clean": True, "commits": 0}
    assert "0 commits" in html.audit_page(audit | {"landings": [], "unspanned": []})
    wild = {"commit": "a" * 40, "tree": "b" * 40, "time": 2**62, "subject": "Later"}
    assert "9999-12-31" in html.audit_page(audit | {"landings": [], "unspanned": [wild]})
