import os

import pytest

from support.forges import GitHub, GitLab


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    for name in list(os.environ):
        if name.startswith("FORGEJO_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def github():
    with GitHub() as forge:
        yield forge


@pytest.fixture
def gitlab():
    with GitLab() as forge:
        yield forge


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    return request.getfixturevalue(request.param)
