"""From a user's YAML or JSON file to plain JSON data that conforms to a schema."""

import json
import re
from typing import Any, NamedTuple

from ranex_git import schema as schemas
from ranex_git.documents import explain, scalars, syntax
from ranex_git.documents.tree import Fault, Path, label
from ranex_git.errors import RanexError
from ranex_git.text import printable

MEGABYTE = 1024 * 1024
MAX_BYTES = {"policy": MEGABYTE, "intent": MEGABYTE, "answer": 4 * MEGABYTE}


class Document(NamedTuple):
    """A file's data, not yet checked against its schema."""

    name: str
    schema: str
    text: str
    data: Any

    def error(self, path: Path, message: str, fix: str) -> RanexError:
        """An error about the value at `path`, which names its line."""
        line = syntax.line_of(self.text, path, MAX_BYTES[self.schema])
        return located(self.name, Fault(line, label(path) + message, fix))

    def checked(self) -> dict[str, Any]:
        if not schemas.conforms(self.data, self.schema):
            raise self.error(*explain.first_problem(self.data, schemas.validator(self.schema)))
        return dict(self.data)


def located(name: str, fault: Fault) -> RanexError:
    return RanexError(printable(f"{name}:{fault.line}: {fault.message}"), printable(fault.fix))


def decode(content: bytes, name: str, schema: str) -> str:
    """The text of a file, with Unix line ends."""
    if len(content) > MAX_BYTES[schema]:
        message = f"{printable(name)}: is over the limit of {MAX_BYTES[schema] // MEGABYTE} MB"
        raise RanexError(message, "shorten it; one pattern can stand for many paths")
    try:
        return re.sub("\r\n?", "\n", content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        fault = Fault(line, f"is not {error.encoding.upper()} text", "save the file as UTF-8")
        raise located(name, fault) from None


def read(text: str, name: str, schema: str) -> Document:
    validator = schemas.validator(schema)
    try:
        tree = syntax.parse(text, MAX_BYTES[schema])
    except Fault as fault:
        raise located(name, fault) from None
    return Document(name, schema, text, scalars.typed(tree, validator.root, validator))


def load(content: bytes, name: str, schema: str) -> dict[str, Any]:
    """The data of the file `name`, or a RanexError that gives the line, the cause and the fix."""
    return read(decode(content, name, schema), name, schema).checked()
