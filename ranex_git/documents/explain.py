"""Saying why data does not conform. Only this loads jsonschema, and only after a failure."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ranex_git.documents.scalars import NUMBER, types
from ranex_git.documents.tree import Path, quoted, suggest
from ranex_git.schema import Schema, Validator, regex

Problem = tuple[Path, str, str]  # where, what, and the fix

_KINDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}
_UNITS = {"Length": "characters", "Items": "entries", "Properties": "entries"}


def _errors(data: object, validator: Validator) -> Iterator[Any]:
    import jsonschema

    def pattern(_: Any, value: str, instance: object, schema: Schema) -> Iterator[Any]:
        if isinstance(instance, str) and not regex(value).search(instance):
            yield jsonschema.ValidationError("")

    def items(slow: Any, value: Schema, instance: object, schema: Schema) -> Iterator[Any]:
        fits = validator.compile(value)
        for index, item in enumerate(instance if isinstance(instance, list) else ()):
            if not fits(item):
                yield from slow.descend(item, value, path=index)

    extend: Any = jsonschema.validators.extend
    explainer = extend(jsonschema.Draft202012Validator, {"pattern": pattern, "items": items})
    yield from explainer(validator.root).iter_errors(data)


def _wrong_type(value: object, schema: Schema) -> tuple[str, str]:
    wanted = types(schema)
    expected = " or ".join(_KINDS[kind] for kind in wanted)
    if value is None:
        return "has no value", f"give it {expected}, or remove it"
    fix = schema.get("description", f"write {expected}")
    if isinstance(value, dict):
        if "string" in wanted:
            fix = "put text that holds `: ` or starts with `{` in quotes"
        return f"must be {expected}, not a mapping", fix
    if isinstance(value, list):
        return f"must be {expected}, not a list", fix
    text = str(value)
    if "array" in wanted:
        fix = "write it as a list: in [brackets], or one `- entry` a line"
    elif isinstance(value, str) and "object" not in wanted:
        literal = "(?i)true|false" if "boolean" in wanted else NUMBER
        fix = "remove the quotes" if re.fullmatch(literal, text) else fix
    return f"must be {expected}, not {quoted(text)}", fix


def _unknown_key(path: Path, table: dict[str, Any], known: list[str]) -> Problem:
    key = next(key for key in table if key not in known)
    if key != key.strip():
        return (*path, key), "has odd spaces around its key", "indent with plain spaces"
    fix = suggest(key, known, f"remove it or move it; the keys here are {', '.join(known)}")
    return (*path, key), "unknown key", fix


def _problem(error: Any, validator: Validator) -> Problem:
    path: Path = tuple(error.absolute_path)
    keyword, bound, value = error.validator, error.validator_value, error.instance
    fix = error.schema.get("description", "")
    if "propertyNames" in error.absolute_schema_path and isinstance(value, str):
        path = (*path, value)
    match keyword:
        case "additionalProperties":
            return _unknown_key(path, value, list(error.schema["properties"]))
        case "required":
            key = next(key for key in bound if key not in value)
            about = validator.resolve(error.schema["properties"][key])["description"]
            return path, f"`{key}` is missing", f"add `{key}`. {about}"
        case "type":
            return path, *_wrong_type(value, error.schema)
        case "enum" | "const":
            choices = [str(choice) for choice in (bound if keyword == "enum" else [bound])]
            return path, f"must be {' or '.join(choices)}", suggest(str(value), choices, fix)
        case "minLength" | "minItems" | "minProperties":
            return path, "is empty", fix
        case "maxLength" | "maxItems" | "maxProperties":
            message = f"has {len(value):,} {_UNITS[keyword[3:]]}; the limit is {bound:,}"
            return path, message, "shorten it"
        case "minimum" | "maximum" | "exclusiveMinimum":
            side = {"minimum": "at least", "maximum": "at most"}.get(keyword, "more than")
            return path, f"must be {side} {bound:,}", fix
    return path, f"{quoted(str(value))} is not allowed here", fix


def first_problem(data: object, validator: Validator) -> Problem:
    """A misspelt key comes first, since it often explains a missing one."""
    errors = islice(_errors(data, validator), 20)
    return _problem(min(errors, key=lambda e: e.validator != "additionalProperties"), validator)
