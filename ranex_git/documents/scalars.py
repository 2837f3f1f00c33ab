"""Giving each unquoted value the type that its place asks for, so `no` and `3.10` can be text."""

import re
from typing import Any

from ranex_git.documents.tree import Bare
from ranex_git.schema import Schema, Validator

_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# No leading zeros and no `1:30`: versions of YAML disagree on what those mean.
NUMBER = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?([eE][-+]?[0-9]{1,2})?"


def types(schema: Schema) -> list[str]:
    wanted = schema.get("type", [])
    return [wanted] if isinstance(wanted, str) else wanted


def _scalar(text: str, wanted: list[str]) -> object:
    if "boolean" in wanted and text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    if ("number" in wanted or "integer" in wanted) and re.fullmatch(NUMBER, text):
        number = float(text)
        return int(number) if number.is_integer() else number
    return text or None


def _member(node: Any, schema: Schema | bool, validator: Validator) -> Any:
    if isinstance(node, Bare) and node in _NULLS:
        return None
    return typed(node, schema, validator) if isinstance(schema, dict) else None


def typed(node: Any, schema: Schema, validator: Validator) -> Any:
    """`node` as plain data. What lies inside a value that cannot conform is left out."""
    schema = validator.resolve(schema)
    if isinstance(node, dict):
        known, other = schema.get("properties", {}), schema.get("additionalProperties", False)
        return {key: _member(node[key], known.get(key, other), validator) for key in node}
    if isinstance(node, list):
        if "items" not in schema:
            return []
        each = {**validator.resolve(schema["items"])}
        each.pop("$ref", None)
        return [typed(item, each, validator) for item in node]
    if isinstance(node, Bare | bool):
        return _scalar(str(node).lower() if isinstance(node, bool) else str(node), types(schema))
    return node
