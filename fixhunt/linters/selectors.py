"""JMESPath, with the few functions that specs need to reshape a linter's output."""

import re
from functools import cache
from typing import Any

import jmespath
from jmespath.functions import Functions, signature

_STRING: Any = {"types": ["string"]}
_OBJECT: Any = {"types": ["object"]}
_ARRAY: Any = {"types": ["array"]}


class _Functions(Functions):
    @signature(_STRING, _STRING)
    def _func_matches(self, text: str, pattern: str) -> bool:
        return re.search(pattern, text) is not None

    @signature(_STRING, _STRING, _STRING)
    def _func_sub(self, text: str, pattern: str, replacement: str) -> str:
        return re.sub(pattern, replacement, text)

    @signature(_OBJECT, _ARRAY)
    def _func_spread(self, shared: dict[str, Any], items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """JMESPath has no way for an item to see its parent."""
        return [shared | item for item in items]


_OPTIONS = jmespath.Options(custom_functions=_Functions())
_compile = cache(jmespath.compile)


def compile_selector(lines: str | list[str]) -> str:
    """Join the lines, and raise ValueError if they are no expression."""
    expression = lines if isinstance(lines, str) else "\n".join(lines)
    _check_functions(_compile(expression).parsed)
    return expression


def _check_functions(node: Any) -> None:
    if isinstance(node, dict):
        known = _Functions.FUNCTION_TABLE
        if node["type"] == "function_expression" and node["value"] not in known:
            raise ValueError(f"there is no function {node['value']}()")
        for child in node["children"]:
            _check_functions(child)


def select(expression: str | list[str], data: object) -> Any:
    return _compile(compile_selector(expression)).search(data, _OPTIONS)
