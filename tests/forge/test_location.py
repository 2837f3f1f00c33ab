"""These only work out addresses: nothing is contacted."""

import pytest

from ranex_git.errors import RanexError
from ranex_git.forge import location
from ranex_git.forge.location import Named, from_ci, resolve

NOTHING = Named()
ACTIONS = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_API_URL": "https://ci.example/api/v3",
    "GITHUB_SERVER_URL": "https://ci.example",
    "GITHUB_REPOSITORY": "a/b",
}


@pytest.mark.parametrize(
    ("given", "url", "expected"),
    [
        (NOTHING, "git@github.com:a/b.git", "github https://api.github.com a/b"),
        (NOTHING, "ssh://git@ssh.github.com:443/a/b", "github https://api.github.com a/b"),
        (
            NOTHING,
            "https://me:p@ss@GitLab.com/a/b/c.git/",
            "gitlab https://gitlab.com/api/v4 a/b/c",
        ),
        (NOTHING, "https://codeberg.org/a/b", "gitea https://codeberg.org/api/v1 a/b"),
        (Named("github"), "git@h.example:a/b", "github https://h.example/api/v3 a/b"),
        (Named("gitea"), "ssh://git@h.example:2222/a/b", "gitea https://h.example/api/v1 a/b"),
        (Named("gitea"), "http://[::1]:3000/git/a/b", "gitea http://[::1]:3000/git/api/v1 a/b"),
        (
            Named("gitlab", "https://h.example/lab/"),
            "https://h.example/lab/a/b/c.git",
            "gitlab https://h.example/lab/api/v4 a/b/c",
        ),
    ],
)
def test_the_forge_is_found_from_the_remote(given, url, expected):
    assert " ".join(resolve(given, NOTHING, url)[:3]) == expected


@pytest.mark.parametrize(
    ("given", "url", "message"),
    [
        (NOTHING, "/srv/github.com/a/b.git", "which forge"),
        (NOTHING, "https://github.com.example/a/b", "which forge"),
        (NOTHING, "https://github.com@h.example/a/b", "which forge"),
        (NOTHING, "git@gitlab.example:a/b", "which forge"),
        (Named("github"), "git@gitlab.com:a/b", "not on github"),
        (Named("svn"), "", "not a forge"),
        (Named("gitea"), "/srv/b.git", "API is"),
        (Named("gitea"), "http://h.example/a/b", "unencrypted"),
        (Named("gitea", "http://127.0.0.1.example", "a/b"), "", "unencrypted"),
        (Named("gitea", "https://me:secret@h.example", "a/b"), "", "no user"),
        (Named("gitea", "https://h.example", "a/../../b"), "", "which repository"),
        (Named("gitea", "https://h.example", "a/b?c"), "", "which repository"),
    ],
)
def test_nothing_is_guessed(given, url, message):
    with pytest.raises(RanexError, match=message) as caught:
        resolve(given, NOTHING, url)
    assert "secret" not in caught.value.message


def test_plain_http_can_be_allowed():
    found = resolve(Named("gitea"), NOTHING, "http://h.example/a/b", plain_http=True)
    assert found.api == "http://h.example/api/v1"


@pytest.mark.parametrize(
    ("given", "env", "url", "sent"),
    [
        (NOTHING, {}, "git@github.com:a/b", True),
        (NOTHING, ACTIONS, "", True),
        (Named("github", "https://h.example/api/v3"), {}, "git@h.example:a/b", True),
        (Named("github"), {}, "git@h.example:a/b", False),
        (NOTHING, {}, "git@gitlab.com:a/b", False),
        (Named("gitlab"), ACTIONS, "git@gitlab.com:a/b", False),
        (NOTHING, {**ACTIONS, "GITEA_ACTIONS": "true"}, "", False),
        (Named("github"), {**ACTIONS, "GITEA_ACTIONS": "true"}, "git@github.com:a/b", False),
    ],
)
def test_githubs_token_goes_only_to_github(monkeypatch, given, env, url, sent):
    monkeypatch.setenv("GITHUB_TOKEN", "theirs")
    forge = resolve(given, from_ci(env), url)
    assert location.token(forge) == ("theirs" if sent else None)
    monkeypatch.setenv("RANEX_TOKEN", "ours\n")
    assert location.token(forge) == "ours"


def test_a_token_that_would_break_its_header_is_refused_unseen(monkeypatch):
    monkeypatch.setenv("RANEX_TOKEN", "secret\nX-Other: 1")
    with pytest.raises(RanexError, match="RANEX_TOKEN is not a token") as caught:
        location.token(resolve(Named("gitea", "https://h.example", "a/b"), NOTHING, ""))
    assert "secret" not in caught.value.message
