"""The one way that JSON is written where bytes are signed, hashed or compared."""

import hashlib
import json


def dumps(data: object) -> bytes:
    """One ASCII line, with sorted keys and no spaces."""
    return json.dumps(data, sort_keys=True, separators=(",", ":")).encode()


def loads(content: bytes) -> object:
    """The value of a stored line, or None if it is not JSON."""
    try:
        return json.loads(content.decode())
    except (ValueError, RecursionError):
        return None


def digest(data: object) -> str:
    return "sha256:" + hashlib.sha256(dumps(data)).hexdigest()
