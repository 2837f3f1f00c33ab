import json
import pathlib

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranex_git import resources, schema

SHIPPED = sorted((pathlib.Path(__file__).parents[1] / "schemas").glob("*.schema.json"))

words = st.sampled_from(["", "a", "b", "ab", "é1", "$"])
scalars = st.sampled_from([None, True, False, 0, 1, 2, -1, 1.0, 0.5]) | words
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
kinds = st.sampled_from(["null", "boolean", "integer", "number", "string", "array", "object"])
BOUNDS = [side + what for side in ("min", "max") for what in ("Properties", "Items", "Length")]


def one(keyword, value):
    return value.map(lambda chosen: {keyword: chosen})


def schemas(inner, *more):
    keywords = st.one_of(
        one("type", kinds | st.lists(kinds, min_size=1, max_size=3, unique=True)),
        one("const", values),
        one("enum", st.lists(values, max_size=3)),
        one("required", st.lists(words, max_size=2, unique=True)),
        one("pattern", st.sampled_from(["^a", "b$", "^[a$]+$", r"\$", "^a$|^$", "[0-9]"])),
        *(one(k, st.integers(0, 2)) for k in [*BOUNDS, "minimum", "maximum", "exclusiveMinimum"]),
        *(one(k, inner) for k in ("items", "propertyNames", "additionalProperties")),
        one("properties", st.dictionaries(words, inner, max_size=2)),
        one("anyOf", st.lists(inner, min_size=1, max_size=2)),
        *more,
    )
    parts = st.lists(keywords, min_size=1, max_size=3)
    return parts.map(lambda parts: {k: v for part in parts for k, v in part.items()})


def fits(data, root):
    return schema.Validator(root).checks["#"](data)


leaves = schemas(st.booleans())


@settings(max_examples=300)
@given(schemas(leaves, st.just({"$ref": "#/$defs/x"})), leaves, st.lists(values, min_size=5))
def test_agrees_with_jsonschema(root, definition, samples):
    root = {**root, "$defs": {"x": definition}}
    reference = jsonschema.Draft202012Validator(root)
    for data in samples:
        assert fits(data, root) == reference.is_valid(data), data


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_schemas_are_valid_and_in_the_subset(path):
    jsonschema.Draft202012Validator.check_schema(json.loads(path.read_bytes()))
    assert not schema.conforms(None, path.name.removesuffix(".schema.json"))


@pytest.mark.parametrize(
    "root",
    [
        {"uniqueItems": True},
        {"properties": {"unused": {"format": "email"}}},
        {"anyOf": [{}, {"not": {}}]},
        {"$defs": {"unused": {"oneOf": []}}},
        {"$ref": "other.json#/$defs/x"},
        {"$ref": "#/$defs/gone"},
    ],
)
def test_what_is_outside_the_subset_raises_whatever_the_data(root):
    with pytest.raises(ValueError, match="unsupported"):
        schema.Validator(root)


@pytest.mark.parametrize(
    ("root", "good", "bad"),
    [
        ({"type": "integer"}, 1, True),
        ({"const": [{"a": 1}]}, [{"a": 1}], [{"a": True}]),
        ({"enum": [False]}, False, 0),
        ({"type": "number"}, 1e300, float("nan")),
        ({"type": "integer"}, 10**400, float("inf")),
        ({"pattern": "^a$"}, "a", "a\n"),
        ({"pattern": "^a$|^b$"}, "a", "a\n"),
        ({"pattern": r"^\d$"}, "1", "\u0661"),
    ],
)
def test_follows_json_where_python_differs(root, good, bad):
    assert fits(good, root)
    assert not fits(bad, root)


def test_a_definition_may_refer_to_itself():
    tree = {"type": "array", "items": {"$ref": "#/$defs/tree"}}
    root = {"$ref": "#/$defs/tree", "$defs": {"tree": tree}}
    assert fits([[], [[]]], root)
    assert not fits([[], [[1]]], root)


def test_checks_one_definition():
    assert schema.conforms({"run": "true"}, "policy#/$defs/claim")
    assert not schema.conforms({"run": "true"}, "policy")
    assert not schema.conforms({"run": True}, "policy#/$defs/claim")


def test_every_policy_key_is_in_the_reference():
    root = json.loads(resources.shipped("schemas", "policy.schema.json"))
    page = (pathlib.Path(__file__).parents[1] / "docs" / "policy.md").read_text()
    keys = {key for part in [root, *root["$defs"].values()] for key in part.get("properties", ())}
    assert {key for key in keys if f"`{key}`" not in page} == set()
