"""Use cases: gather inputs, judge, run, review, merge, replay and audit."""
