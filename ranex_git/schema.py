"""Checking JSON data against the shipped schemas, without the start-up cost of jsonschema.

Only part of JSON Schema 2020-12 is known. A schema that uses more raises ValueError as it loads.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from ranex_git import resources

Schema = dict[str, Any]
Check = Callable[[Any], bool]

DEFS = "#/$defs/"
_ANNOTATIONS = {"title", "description", "$schema", "$id", "default", "examples", "$defs"}
_INFINITY = float("inf")


def _is_number(data: object) -> bool:
    if isinstance(data, float):
        return abs(data) < _INFINITY
    return isinstance(data, int) and not isinstance(data, bool)


_TYPES: dict[str, Check] = {
    "null": lambda data: data is None,
    "boolean": lambda data: isinstance(data, bool),
    "integer": lambda data: _is_number(data) and data == int(data),
    "number": _is_number,
    "string": lambda data: isinstance(data, str),
    "array": lambda data: isinstance(data, list),
    "object": lambda data: isinstance(data, dict),
}
_SIZED = {"Properties": dict, "Items": list, "Length": str}


def _equal(one: object, other: object) -> bool:
    """Equality in JSON, where true is not 1."""
    if one != other:
        return False
    if isinstance(one, list) and isinstance(other, list):
        return all(map(_equal, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_equal(value, other[key]) for key, value in one.items())
    return isinstance(one, bool) == isinstance(other, bool)


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """A schema's pattern. As in ECMAScript, `$` does not match before a final newline."""
    if pattern.count("$") == 1 and pattern.endswith("$") and not pattern.endswith("\\$"):
        return re.compile(pattern[:-1] + r"\Z", re.ASCII)
    token = r"\\.|\[(?:\\.|[^\]\\])*\]|\$"
    return re.compile(re.sub(token, lambda m: r"\Z" if m[0] == "$" else m[0], pattern), re.ASCII)


def _every(checks: list[Check]) -> Check:
    def check(data: object) -> bool:
        for each in checks:  # noqa: SIM110 - twice as fast as all() over a generator
            if not each(data):
                return False
        return True

    return checks[0] if len(checks) == 1 else check


def _any(checks: list[Check]) -> Check:
    return checks[0] if len(checks) == 1 else lambda data: any(check(data) for check in checks)


def _value_check(keyword: str, value: Any) -> Check:
    """The check for a keyword that holds no schema."""
    match keyword:
        case "type":
            return _any([_TYPES[name] for name in ([value] if isinstance(value, str) else value)])
        case "const":
            return lambda data: _equal(data, value)
        case "enum":
            return lambda data: any(_equal(data, choice) for choice in value)
        case "required":
            keys = frozenset(value)
            return lambda data: not isinstance(data, dict) or keys <= data.keys()
        case "minProperties" | "minItems" | "minLength":
            kind = _SIZED[keyword[3:]]
            return lambda data: not isinstance(data, kind) or len(data) >= value
        case "maxProperties" | "maxItems" | "maxLength":
            kind = _SIZED[keyword[3:]]
            return lambda data: not isinstance(data, kind) or len(data) <= value
        case "pattern":
            return lambda data: not isinstance(data, str) or bool(regex(value).search(data))
        case "minimum":
            return lambda data: not _is_number(data) or data >= value
        case "maximum":
            return lambda data: not _is_number(data) or data <= value
        case "exclusiveMinimum":
            return lambda data: not _is_number(data) or data > value
    raise ValueError(f"unsupported schema keyword: {keyword}")


class Validator:
    """One schema file, as functions."""

    def __init__(self, root: Schema) -> None:
        self.root = root
        self._defs = {DEFS + name: part for name, part in root.get("$defs", {}).items()}
        self.checks = {ref: self.compile(part) for ref, part in self._defs.items()}
        self.checks["#"] = self.compile(root)

    def resolve(self, schema: Schema) -> Schema:
        """`schema` together with the definition that it refers to."""
        return (
            {**self.resolve(self._defs[schema["$ref"]]), **schema} if "$ref" in schema else schema
        )

    def compile(self, schema: Schema | bool) -> Check:
        if isinstance(schema, bool):
            return lambda data: schema
        return _every([self._keyword(key, schema) for key in schema if key not in _ANNOTATIONS])

    def _keyword(self, keyword: str, schema: Schema) -> Check:
        value = schema[keyword]
        match keyword:
            case "$ref":
                if value not in self._defs:
                    raise ValueError(f"unsupported schema reference: {value}")
                return lambda data: self.checks[value](data)
            case "anyOf":
                return _any([self.compile(option) for option in value])
            case "items" | "propertyNames":
                kind, each = list if keyword == "items" else dict, self.compile(value)
                return lambda data: not isinstance(data, kind) or all(map(each, data))
            case "properties":
                known = {key: self.compile(part) for key, part in value.items()}
                return lambda data: (
                    not isinstance(data, dict)
                    or all(known[key](data[key]) for key in data if key in known)
                )
            case "additionalProperties":
                named, other = schema.get("properties", ()), self.compile(value)
                return lambda data: (
                    not isinstance(data, dict)
                    or all(other(data[key]) for key in data if key not in named)
                )
        return _value_check(keyword, value)


@cache
def validator(name: str) -> Validator:
    return Validator(json.loads(resources.shipped("schemas", f"{name}.schema.json")))


def conforms(data: object, name: str) -> bool:
    """Whether `data` fits a schema, such as `record`, or one definition: `record#/$defs/run`."""
    file, _, pointer = name.partition("#")
    return validator(file).checks["#" + pointer](data)
