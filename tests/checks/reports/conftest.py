import tempfile
from pathlib import Path

import pytest

from ranex_git.checks.reports.collect import collect
from ranex_git.policy.model import Report, ReportFormat


@pytest.fixture(scope="session")
def read():
    """Collect one report that has this content."""

    def read(format, content, scrub=str):
        with tempfile.TemporaryDirectory() as root:
            data = content if isinstance(content, bytes) else content.encode()
            Path(root, "report").write_bytes(data)
            reports = (Report(ReportFormat(format), "report"),)
            return collect(root, reports, lambda path: False, scrub)

    return read
