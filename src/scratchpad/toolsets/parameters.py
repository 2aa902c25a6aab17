"""A tool's schema and argument checks, both derived from its signature."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, NotRequired, Union, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from scratchpad.core.checks import quoted
from scratchpad.errors import InvalidInputError

_ADDED_BY_CLIENTS = frozenset({"wait_for_previous"})  # Gemini CLI puts this on every tool.
_LISTED_PROBLEMS = 5


class Parameters:
    """Annotate with str, int, bool, a Literal or a TypedDict; a pydantic `Field` adds bounds or words."""

    def __init__(self, tool_name: str, function: Callable[..., Any], *, with_author: bool) -> None:
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: p.annotation if p.default is p.empty else NotRequired[_without_none(p.annotation)]
            for p in parameters
        }
        self.declared = frozenset(fields)
        if with_author:
            fields.setdefault("author", NotRequired[str])
        self._tool_name = tool_name
        shape = TypedDict(tool_name, fields)  # type: ignore[misc]
        self._adapter: TypeAdapter[Any] = TypeAdapter(with_config(ConfigDict(extra="forbid"))(shape))

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The subset of JSON Schema that every client takes: no references and no unions."""
        schema = self._adapter.json_schema()
        return _plain(schema, schema.get("$defs", {}))

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if name not in _ADDED_BY_CLIENTS}
        try:
            checked: dict[str, Any] = self._adapter.validate_python(self._tidied(given, self.schema, ""))
        except ValidationError as error:
            problems = [_problem(problem) for problem in error.errors(include_url=False)[:_LISTED_PROBLEMS]]
            raise InvalidInputError(f"{self._tool_name}: {' '.join(problems)} Nothing was changed.") from None
        return checked

    def _tidied(self, value: Any, schema: Mapping[str, Any], where: str) -> Any:
        """Drop nulls, unpack objects sent as JSON text, and refuse what would pass unnoticed."""
        kind = schema.get("type")
        if kind == "integer" and isinstance(value, bool):
            return str(value)  # Which fails as a number, where True would pass for 1.
        if kind in ("object", "array") and isinstance(value, str):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if kind != "object" or not isinstance(value, dict):
            return value
        known = schema["properties"]
        for name, item in value.items():
            if name not in known and item is not None:
                raise self._unknown(where, name, list(known))
        return {
            name: self._tidied(item, known[name], f"{where}{name}.")
            for name, item in value.items()
            if item is not None
        }

    def _unknown(self, where: str, name: str, known: list[str]) -> InvalidInputError:
        close = get_close_matches(name[:100], known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"It takes: {', '.join(known) or 'none'}."
        return InvalidInputError(
            f"{self._tool_name} has no argument {quoted(where + name)}. {advice} Nothing was changed."
        )


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    (kind,) = (kind for kind in get_args(annotation) if kind is not NoneType)
    return kind


def _plain(schema: dict[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {
        key: value
        for key, value in schema.items()
        if key not in ("$ref", "$defs", "title", "additionalProperties")
    }
    if "properties" in plain:
        plain["properties"] = {name: _plain(item, definitions) for name, item in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = _plain(plain["items"], definitions)
    return plain


def _problem(problem: Mapping[str, Any]) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"{name} is required."
    if problem["type"] == "string_unicode":
        return f"{name} holds a lone surrogate, which is not Unicode text."
    return (
        f"{name} is {quoted(str(problem['input']), 40)}: {problem['msg'].replace('Input should', 'it must')}."
    )
