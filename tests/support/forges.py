"""Loopback stand-ins for GitHub's and GitLab's APIs, which keep to their documented limits."""

import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "t0ken-for-the-forge"
REPO = "acme/widgets"
HANG = "hang"


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        forge = self.server.forge
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        forge.requests.append((self.command, self.path, self.headers))
        if forge.faults and self.command == forge.faulty:
            reply = forge.faults.pop(0)
        else:
            reply = forge.handle(self.path, self.headers, json.loads(content) if content else None)
        if reply == HANG:
            forge.closing.wait(60)
            return
        code, data, *headers = reply
        body = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(code)
        for name, value in {"Content-Length": len(body), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer

    def log_message(self, *args):
        pass


class Forge:
    def __init__(self, repository=None):
        self.repository = repository
        self.requests = []
        self.posts = []  # (commit, body), as accepted
        self.documents = {}  # a path under the repository, to its JSON or to an error code
        self.faults, self.faulty = [], "POST"  # the next answers to that method
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.site = f"http://127.0.0.1:{self._server.server_port}"
        self.api = self.site + self.prefix
        self.options = ("--forge", self.kind, "--api-url", self.api, "--repo", REPO)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def states(self, commit):
        return {body[self.name]: body["state"] for sha, body in self.posts if sha == commit}

    def _has(self, commit):
        asked = ["git", "-C", self.repository, "cat-file", "-e", commit]
        return subprocess.run(asked, capture_output=True).returncode == 0

    def handle(self, target, headers, body):
        url = urlsplit(target)
        if headers.get(self.header[0]) != self.header[1]:
            return 401, {"message": "Bad credentials"}
        if not url.path.startswith(self.prefix + self.root):
            return 404, {"message": "Not Found"}
        path = url.path.removeprefix(self.prefix + self.root)
        if body is not None and (match := re.fullmatch("/statuses/(.{40})", path)):
            if refusal := self.refusal(match[1], body):
                return refusal
            self.posts.append((match[1], body))
            return 201, body
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        size = min(int(query.get("per_page", 20)), 100)
        page = slice((int(query.get("page", 1)) - 1) * size, int(query.get("page", 1)) * size)
        if match := re.fullmatch(self.listing, path):
            return 200, self.listed(list(self.states(match[1]).items())[page])
        found = self.documents.get(path, 404)
        if isinstance(found, int):
            return found, {"message": "Not for you"}
        return 200, found[page] if isinstance(found, list) else found


class GitHub(Forge):
    kind, prefix, root, name = "github", "/api/v3", f"/repos/{REPO}", "context"
    header = ("Authorization", f"Bearer {TOKEN}")
    listing = "/commits/(.{40})/status"
    waiting, failed, error = "pending", "failure", "error"

    def listed(self, rows):
        return {"statuses": [{"context": name, "state": state} for name, state in rows]}

    def refusal(self, commit, body):
        same = [b for sha, b in self.posts if (sha, b["context"]) == (commit, body["context"])]
        faults = {
            "state is not included in the list": body["state"]
            not in ("error", "failure", "pending", "success"),
            "description is too long": len(body["description"]) > 140,
            "4-byte Unicode": max(body["description"] + body["context"]) > "\uffff",
            "No commit found for SHA": not self._has(commit),
            "maximum number of statuses": len(same) >= 1000,
        }
        errors = [message for message, found in faults.items() if found]
        return errors and (422, {"message": "Validation Failed", "errors": errors})


class GitLab(Forge):
    kind, prefix, root, name = "gitlab", "/api/v4", "/projects/acme%2Fwidgets", "name"
    header = ("PRIVATE-TOKEN", TOKEN)
    listing = "/repository/commits/(.{40})/statuses"
    waiting = failed = error = "failed"

    def listed(self, rows):
        return [{"name": name, "status": state} for name, state in rows]

    def refusal(self, commit, body):
        if not self._has(commit):
            return 404, {"message": "404 Commit Not Found"}
        if body["state"] not in ("pending", "running", "success", "failed", "canceled", "skipped"):
            return 400, {"error": "state does not have a valid value"}
        if any(len(body.get(name, "")) > 255 for name in ("description", "ref", "target_url")):
            return 400, {"message": "is too long (maximum is 255 characters)"}
        if body["state"] == self.states(commit).get(body["name"]) == "pending":
            return 400, {"message": "Cannot transition status via :enqueue from :pending"}
        return None
