"""What a 100,000-test report costs, next to a bare streaming parse of it.

Run: python benchmarks/reports.py
"""

import os
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree import ElementTree

from ranex_git.checks.reports.collect import collect
from ranex_git.policy.model import Report, ReportFormat

TESTS = 100_000
ROUNDS = 7
MAX_RATIO = 2
MAX_MEGABYTES = 200


def cases(module: int) -> Iterator[str]:
    for index in range(100):
        head = f'<testcase classname="tests.unit.test_m{module}" name="test_case[{index}]"'
        skip = '><skipped type="pytest.skip" message="slow"/></testcase>'
        yield head + ' time="0.001"' + ("/>" if index else skip)


def one_suite() -> Iterator[str]:
    yield f'<testsuites><testsuite name="pytest" tests="{TESTS}">'
    for module in range(TESTS // 100):
        yield from cases(module)
    yield "</testsuite></testsuites>"


def many_suites() -> Iterator[str]:
    yield "<testsuites>"
    for module in range(TESTS // 100):
        yield f'<testsuite name="package{module}" tests="100">'
        yield from cases(module)
        yield "</testsuite>"
    yield "</testsuites>"


def node_tap() -> Iterator[str]:
    yield "TAP version 13\n"
    for index in range(1, TESTS + 1):
        yield f"# Subtest: case {index}\nok {index} - case {index}\n"
        yield "  ---\n  duration_ms: 0.1\n  type: 'test'\n  ...\n"
    yield f"1..{TESTS}\n"


def bare_xml(path: str) -> None:
    for _, element in ElementTree.iterparse(path):
        element.clear()


def bare_tap(path: str) -> None:
    """Tell the kinds of line apart, and keep nothing."""
    kind = re.compile(r"(\s*)(?:(not )?ok (\d+)(.*)|1\.\.(\d+)|#(.*)|(.*))")
    with open(path, encoding="utf-8") as file:
        for line in file:
            if match := kind.match(line):
                match.groups()


def ours(format: ReportFormat, path: str) -> None:
    root, name = os.path.split(path)
    reports = (Report(format, name),)
    results = collect(root, reports, lambda _: False, lambda text: text.replace("s3cret", "***"))
    if results.problem or len(results.ran) + len(results.skipped) != TESTS:
        sys.exit(f"the report was misread: {results.explanation}")


def seconds(reader: Callable[[str], None], path: str) -> float:
    start = time.process_time()
    reader(path)
    return time.process_time() - start


def main() -> int:
    ratios = []
    for shape, format, bare in (
        (one_suite, ReportFormat.JUNIT, bare_xml),
        (many_suites, ReportFormat.JUNIT, bare_xml),
        (node_tap, ReportFormat.TAP, bare_tap),
    ):
        readers = (bare, partial(ours, format))
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(shape())
            file.flush()
            rounds = [[seconds(reader, file.name) for reader in readers] for _ in range(ROUNDS)]
        floor, cost = map(min, zip(*rounds, strict=True))
        ratios.append(cost / floor)
        print(f"{shape.__name__}: {cost:.3f} s, bare {floor:.3f} s, ratio {ratios[-1]:.2f}")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    print(f"peak memory: {peak:.0f} MB")
    return int(max(ratios) > MAX_RATIO or peak > MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
