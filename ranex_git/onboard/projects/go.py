"""Go modules."""

import re
from collections.abc import Iterator

from ranex_git.onboard.projects.project import NO_REPORT, REPORT, Project, Proposal, claim

_CACHE = ".ranex-cache"  # `./...` passes over folders that start with a dot
_GO = f'GOCACHE="$PWD/{_CACHE}" go'


def propose(project: Project) -> Iterator[Proposal]:
    if not project.first("go.mod") or not project.find(r"\.go$"):
        return
    # `go mod download` would add to go.sum; this fetches the same modules and changes nothing.
    setup = (
        "" if project.first("vendor/modules.txt") else f"{_GO} list -e -deps -test ./... >/dev/null"
    )
    report = None
    # -count=1: the kept cache must not answer for a test.
    if not project.find(r"_test\.go$"):
        name, reason, run = "build", "go.mod, with no tests", f"{_GO} vet ./..."
    elif re.search(r"(?m)^(?:tool)?\s+gotest\.tools/gotestsum$", project.text("go.mod")):
        name, reason, report = "tests", "go.mod, with the gotestsum tool", {"junit": REPORT}
        run = f"{_GO} tool gotestsum --junitfile {REPORT} -- -count=1 ./..."
    else:
        name, reason = "tests", f"go.mod; `go test` writes no report: {NO_REPORT}"
        run = f"{_GO} test -count=1 ./..."
    yield claim(name, reason, setup=setup, keep=[_CACHE], run=run, report=report)
    if found := project.find(r"^\.golangci\.(?:ya?ml|toml|json)$"):
        yield claim("lint", found[0], setup=setup, run="golangci-lint run --fix=false")
