"""A real Gitea on loopback."""

import os
import pwd
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from support.programs import need

SETTINGS = """\
RUN_MODE = prod
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


def eventually(attempt, seconds=60):
    """Gitea does much in the background. Returns the first true result."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "Gitea did not get there"
        time.sleep(0.1)
    return result


class Gitea:
    def __init__(self, site, tokens):
        self.site, self.tokens = site, tokens

    def call(self, method, path, body=None, user="ada"):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        url = f"{self.site}/api/v1{path}"
        return httpx.request(method, url, json=body, headers=headers, trust_env=False, timeout=60)

    def api(self, *args, **options):
        return self.call(*args, **options).raise_for_status().json()

    def remote(self, repo, user="ada"):
        return self.site.replace("//", f"//{user}:{self.tokens[user]}@") + f"/{repo}.git"

    def up(self):
        with suppress(httpx.TransportError):
            return self.call("GET", "/version").is_success


def _account(folder):
    """Gitea will not run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in folder, folder / "app.ini":
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def serving(users):
    program = need("gitea")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Another user cannot reach pytest's own folders, nor perhaps the program where it is.
    with tempfile.TemporaryDirectory(prefix="gitea-", dir="/tmp") as name:
        folder = Path(name)
        (folder / "app.ini").write_text(SETTINGS.format(folder=folder, port=port))
        gitea = [shutil.copy(program, folder / "gitea"), "--config", folder / "app.ini"]
        env = {"PATH": os.environ["PATH"], "HOME": name}
        options = {"cwd": folder, "env": env, **_account(folder)}

        def run(*args):
            done = subprocess.run([*gitea, *args], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        run("migrate")
        tokens = {}
        for user in users:
            who = ("--username", user, "--email", f"{user}@example.com", "--random-password")
            made = run(
                "admin", "user", "create", *who, "--must-change-password=false", "--access-token"
            )
            tokens[user] = re.search("[0-9a-f]{40}", made)[0]
        server = subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL, **options)
        try:
            found = Gitea(f"http://127.0.0.1:{port}", tokens)
            eventually(found.up)
            yield found
        finally:
            server.kill()
            server.wait()
