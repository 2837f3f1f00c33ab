"""The shell examples in docs/reviews.md, run in order."""

import os

from support.manual import examples
from support.programs import need
from support.reviewing import answer, saved


def test_the_examples_land_a_judged_change(world):
    need("make")
    work = world.repository()
    work.git("config", "--unset", "ranex.key")
    work.commit({"Makefile": "test:\n\ttest -e Makefile\n"})
    work.lands("origin", "main")
    given = saved(world, "given.json", answer(["lockout"], ["src/limit.py:2"]))
    (world.root / "bin").mkdir()
    model = f'#!/bin/sh\ntest -n "$ANTHROPIC_API_KEY" && grep -q WINDOW_SECONDS && cat {given}\n'
    saved(world, "bin/claude", model).chmod(0o755)
    env = {"PATH": f"{world.root}/bin:{os.environ['PATH']}", "ANTHROPIC_API_KEY": "not-a-real-key"}

    done = work.call("sh", "-exc", examples("docs/reviews.md"), env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert work.git("rev-parse", "main") == work.git("rev-parse", "limit")
    verdict = work.verdict("main")
    assert [(r["signer"], r["standing"]) for r in verdict["reviews"]] == [("judge", "approval")]
    assert [intent["title"] for intent in verdict["intents"]] == ["Rate-limit logins"]
    work.lands("origin", "main")
