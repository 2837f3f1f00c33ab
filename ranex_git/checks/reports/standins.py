"""Cases that a tool makes up to report a file or package that it could not load.

They are failures, but not tests: were they listed as tests, the fix would look like a deletion.
"""

import re
from collections.abc import Mapping

is_script = re.compile(r"\.[cm]?[jt]sx?$").search


def is_stand_in(case: Mapping[str, str], failure: Mapping[str, str]) -> bool:
    """Judge by the attributes of a JUnit `<testcase>` and of its `<failure>` or `<error>`."""
    name, group = case.get("name", ""), case.get("classname")
    message = failure.get("message")
    pytest = (group, message) in (("", "collection failure"), ("pytest", "internal error"))
    go = name in ("[build failed]", "[setup failed]") or (group, name) == ("", "TestMain")
    jest = group == "Test suite failed to run"
    node = (failure.get("type"), message) == ("testCodeFailure", "test failed")
    vitest = name == group
    return pytest or go or jest or ((node or vitest) and bool(is_script(name)))
