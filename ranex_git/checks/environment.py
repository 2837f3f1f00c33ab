"""The variables that a check is given."""

import os
import re

from ranex_git import globs
from ranex_git.checks import files

# Where tools are and how they reach their registries; nothing that selects or skips tests.
ALLOWED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_*"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    *("LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "SDKROOT", "DEVELOPER_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"),
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_CERT", "PIP_CONFIG_FILE"),
    *("PIP_CACHE_DIR", "UV_CACHE_DIR", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL"),
    *("UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_PYTHON_INSTALL_DIR", "POETRY_HOME", "PYENV_ROOT"),
    *("NODE_EXTRA_CA_CERTS", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_CACHE", "NPM_CONFIG_CAFILE"),
    *("npm_config_registry", "npm_config_cache", "npm_config_cafile"),
    *("YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "COREPACK_HOME", "COREPACK_NPM_REGISTRY"),
    *("NVM_DIR", "PNPM_HOME", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
    *("CARGO_HOME", "CARGO_HTTP_CAINFO", "RUSTUP_HOME"),
    *("GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOPRIVATE", "GOSUMDB"),
    *("GONOSUMDB", "JAVA_HOME", "GRADLE_USER_HOME", "DOTNET_ROOT", "GEM_HOME", "GEM_PATH"),
)
# Not passed even when a claim names them: they lead to a key, the forge or the user's repository.
NEVER = (
    *("RANEX_KEY*", "GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "RANEX_TOKEN", "RANEX_JUDGE_KEY"),
)
SHORTEST_VALUE = 8
SHORTEST_SECRET = 4
_SECRET_NAME = "(?i)token|secret|pass|key|auth|credential"


def _without_worktrees(value: str, worktrees: tuple[str, ...]) -> str | None:
    kept = [entry for entry in value.split(":") if not files.leads_into(entry, worktrees)]
    return ":".join(kept) if kept else None


def build(named: tuple[str, ...], worktrees: tuple[str, ...]) -> dict[str, str]:
    """The allow-list and the claim's `env`, less every path that leads into a worktree."""
    passed = globs.names(ALLOWED + tuple(entry for entry in named if "=" not in entry))
    env = {}
    for name in os.environ:
        if passed(name) and not globs.names(NEVER)(name):
            value = _without_worktrees(os.environ[name], worktrees)
            if value is not None:
                env[name] = value
    env.setdefault("PATH", os.defpath)
    env.update(entry.partition("=")[::2] for entry in named if "=" in entry)
    return env


def secrets(named: tuple[str, ...], env: dict[str, str]) -> dict[str, str]:
    """Each value to redact, and its variable. Values like `1` and `true` are too common."""
    found = {}
    for name, value in env.items():
        if f"{name}={value}" in named:
            continue
        parts = re.findall(r"://(?:[^/@:\s]*:)?([^/@\s]+)@", value)  # a URL's password
        found.update({part: name for part in parts if len(part) >= SHORTEST_SECRET})
        if name in named and not globs.names(ALLOWED)(name):
            least = SHORTEST_SECRET if re.search(_SECRET_NAME, name) else SHORTEST_VALUE
            parts = [value.strip(), *map(str.strip, value.splitlines())]
            found.update({part: name for part in parts if len(part) >= least})
    return found
