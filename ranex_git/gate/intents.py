"""Intents as they are stored: canonical JSON in an attachment, named by its blob id."""

import json
from typing import Any

from ranex_git import canonical, schema
from ranex_git.policy import intent
from ranex_git.store.objects import Objects, format_tree, object_id

MAX_BYTES = 8 << 20


def _prose(text: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFC", text.strip())


def stored_form(content: bytes, name: str) -> bytes:
    """The same for a file however it was saved. The criteria keep their order."""
    data = intent.parse(content, name)
    data["title"] = _prose(data["title"]) or data["title"]
    data["description"] = _prose(data.get("description", ""))
    data["criteria"] = {k: _prose(text) or text for k, text in data.get("criteria", {}).items()}
    return json.dumps({k: data[k] for k in sorted(data) if data[k]}, indent=1).encode() + b"\n"


def key(blob: str) -> str:
    """Acceptances are filed under the tree that holds just this intent."""
    return object_id("tree", format_tree({b"intent.json": (b"100644", bytes.fromhex(blob))}))


def load(objects: Objects, blob: str) -> dict[str, Any] | None:
    """None if the blob is not here, or is no intent. Nothing can be approved under it then."""
    (found,) = objects.look_up(blob)
    if found is None or found.kind != "blob" or found.size > MAX_BYTES:
        return None
    data = canonical.loads(objects.read(blob, "blob"))
    return data if isinstance(data, dict) and schema.conforms(data, "intent") else None
