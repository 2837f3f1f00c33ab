import time

import pytest

from ranex_git.errors import RanexError
from ranex_git.forge import client
from ranex_git.forge.model import Forge, Kind

from support.forges import HANG, REPO, TOKEN, GitHub


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


def get(forge, *faults, token=TOKEN, seconds=client.PATIENCE):
    forge.documents["/thing"] = {"found": True}
    forge.faults, forge.faulty = list(faults), "GET"
    return client.Client(Forge(Kind(forge.kind), forge.api, REPO, ()), token, seconds).get("/thing")


@pytest.mark.parametrize(
    ("fault", "pause"),
    [
        ((409, {}), 0.25),
        ((500, {}), 0.25),
        ((502, b"<html>"), 0.25),
        ((503, {}, {"Retry-After": 3}), 3),
        ((429, {}, {"Retry-After": 7}), 7),
        ((429, {}), 60),
        ((403, {}, {"Retry-After": 2}), 2),
        ((403, {"message": "You have exceeded a secondary rate limit"}), 60),
        ((403, {}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 5}), 1),
    ],
)
def test_a_passing_fault_is_retried_when_the_forge_says(forge, pauses, fault, pause):
    assert get(forge, fault) == {"found": True}
    assert pauses == [pause]


@pytest.mark.parametrize(
    "fault",
    [
        *((code, {"message": "No"}) for code in (400, 401, 403, 404, 422)),
        (429, {}, {"Retry-After": 3600}),
        (403, {}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 10**12}),
    ],
)
def test_a_refusal_or_a_long_wait_is_not_retried(forge, pauses, fault):
    with pytest.raises(RanexError, match=f"gave {fault[0]}"):
        get(forge, fault)
    assert (len(forge.requests), pauses) == (1, [])


def test_retries_back_off_and_end(forge, pauses):
    with pytest.raises(RanexError, match="gave 500"):
        get(forge, *[(500, {})] * 9)
    assert pauses == [0.25, 0.5, 1]


def test_a_hang_is_retried_and_then_ends(forge, pauses, monkeypatch):
    with pytest.raises(RanexError, match=r"no answer .* timed out"):
        get(forge, HANG, seconds=0.2)
    monkeypatch.setattr(client, "ATTEMPT_SECONDS", 0.5)
    assert get(forge, HANG) == {"found": True}


def test_a_wrong_token_is_named_and_not_shown(forge):
    with pytest.raises(RanexError, match="401") as caught:
        get(forge, token="wrong")
    assert "token" in caught.value.fix
    with pytest.raises(RanexError, match=r"got \*\*\*"):
        get(forge, (401, {"message": f"got {TOKEN}"}))


def test_no_redirect_proxy_or_netrc_has_a_say(forge, home, monkeypatch):
    (home / ".netrc").write_text("default login someone password other\n")
    with GitHub() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.site)
        assert get(forge) == {"found": True}
        with pytest.raises(RanexError, match="gave 307"):
            get(forge, (307, {}, {"Location": elsewhere.api}))
    assert elsewhere.requests == []
    assert not any("Basic" in str(headers) for _, _, headers in forge.requests)


@pytest.mark.parametrize(
    ("body", "message"),
    [(b"<html>Sign in", "JSON"), (b" " * (9 << 20), "8 MB")],
    ids=["page", "big"],
)
def test_an_answer_that_is_not_the_apis_is_no_success(github, body, message):
    with pytest.raises(RanexError, match=message):
        get(github, (200, body))
