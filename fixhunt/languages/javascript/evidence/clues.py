"""Describes a module's functions for the search: their parameters, literals and known inputs."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import jsdoc, nodes, usage
from fixhunt.languages.javascript.evidence.functions import Function
from fixhunt.languages.javascript.evidence.modules import Module, Modules
from fixhunt.languages.javascript.evidence.nodes import Input, field, text
from fixhunt.languages.javascript.evidence.shapes import UNKNOWN, Shape, Types, shape_of, union
from fixhunt.languages.javascript.syntax import code_in

_MOST_LITERALS, _MOST_SEEDS, _MOST_CALLING_FILES = 60, 80, 40
_VAGUE = ("Object", "object", "Array", "array", "{}")


def literals(found: Iterable[Node]) -> dict[str, list[Any]]:
    """The words, numbers and patterns among these nodes, in their order."""
    words: list[str] = []
    numbers: list[float | None] = []
    patterns: list[str] = []
    for node in found:
        if node.type == "string" or (node.type == "template_string" and "${" not in text(node)):
            words.append(nodes.string_value(node))
        elif node.type == "number":
            numbers.append(nodes.number_value(node))
        elif node.type == "regex_pattern":
            patterns.append(text(node))
        elif node.type == "pair":
            words.append(nodes.key_name(field(node, "key")))
        elif node.type == "member_expression" and node.parent and node.parent.type != "call_expression":
            words.append(text(field(node, "property")))
    pools: dict[str, list[Any]] = {
        "words": [word for word in words if len(word) < 40],
        "numbers": [number for number in numbers if number is not None and abs(number) < 1e15],
        "patterns": patterns,
    }
    return {name: list(dict.fromkeys(pool))[:_MOST_LITERALS] for name, pool in pools.items()}


class Clues:
    def __init__(self, modules: Modules, module: Module, recorded: Mapping[str, Sequence[Input]]) -> None:
        """`recorded` are the arguments that each subject got under the tests."""
        self._modules = modules
        self._module = module
        self._recorded = recorded
        self._types = Types(modules, module)

    def describe(self, function: Function, near: Sequence[Node]) -> dict[str, Any]:
        """`near` is the changed code that the function leads to, whose literals come first."""
        node = function.node
        call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
        holder = call.parent if call and call.parent and call.parent.type == "variable_declarator" else None
        comment = jsdoc.comment_of(node)
        return {
            "name": function.name or "default",
            "subject": function.subject,
            "parameters": self._parameters(function, comment),
            "seeds": self._seeds(function),
            "isConstructor": function.is_constructor,
            "isPrivate": "@private" in comment or text(node).startswith(("private ", "protected ")),
            "isReader": not function.written,
            "usesThis": function.uses_this,
            "wrappedAs": text(field(holder, "name")) or None,
            **literals([*near, *function.contents]),
        }

    def _parameters(self, function: Function, comment: str) -> list[dict[str, Any]]:
        tags = jsdoc.parameters(comment)
        signature = self._signatures.get(function.name) if not function.parent else None
        bound = dict.fromkeys(self._templates, UNKNOWN)
        for holder in reversed([signature or function.node, *nodes.ancestors(function.node)]):
            bound |= self._types.type_parameters(holder)
        declared = code_in(field(signature, "parameters") or signature) if signature else []
        described = []
        for index, parameter in enumerate(function.parameters):
            pattern = field(parameter, "pattern") or field(parameter, "left") or parameter
            default = field(parameter, "value") or field(parameter, "right")
            is_named = pattern.type in ("identifier", "rest_pattern")
            name = text(pattern).lstrip(". ") if is_named else "options"
            tag = next((each for each in tags if each.name == name), None)
            tag = tag or (tags[index] if len(tags) == len(function.parameters) else None)
            typed = declared[index] if index < len(declared) else parameter
            written = field(typed, "type") or (jsdoc.type_node(tag.type) if tag else None)
            # `Object` says nothing of the members, which the function's own use of it does.
            is_declared = written is not None and text(written).lstrip(": ") not in _VAGUE
            shape = self._types.shape(written, bound)
            if not is_declared:
                used = self._undeclared(pattern, default, function, name)
                shape = shape if written and used["kind"] == "guess" else used
            elif shape["kind"] == "string":
                # Its use may tell more: that the text holds JSON, a number or a URL.
                used = usage.shape_from_use(name, function.node)
                shape = used if "holds" in used else shape
            is_rest = pattern.type == "rest_pattern"
            is_optional = default or typed.type == "optional_parameter" or (tag and tag.is_optional)
            described.append(
                {
                    "name": name,
                    "shape": shape["item"] if is_rest and shape["kind"] == "array" else shape,
                    "isDeclared": is_declared,
                    "isOptional": bool(is_optional),
                    "isRest": is_rest,
                }
            )
        return described

    def _undeclared(self, pattern: Node, default: Node | None, function: Function, label: str) -> Shape:
        parts = code_in(pattern)
        if pattern.type == "object_pattern":
            members = [self._member(part, function) for part in parts if part.type != "rest_pattern"]
            return {"kind": "object", "members": members}
        if pattern.type == "array_pattern":
            items = [self._undeclared(field(each, "left") or each, None, function, label) for each in parts]
            return {"kind": "tuple", "items": items}
        name = text(pattern).lstrip(". ")
        is_unused = not any(text(each) == name and each != pattern for each in function.contents)
        used = UNKNOWN if is_unused else usage.shape_from_use(name, function.node, label)
        with suppress(ValueError):
            given = shape_of(nodes.literal(default)) if default else None
            if given and given["kind"] != "literal" and used["kind"] != given["kind"]:
                return given if used["kind"] in ("guess", "unknown") else union([given, used])
        return used

    def _member(self, part: Node, function: Function) -> list[Any]:
        name = nodes.key_name(field(part, "key") or field(part, "left") or part)
        value = field(part, "value") or part
        default = field(value, "right")
        return [name, self._undeclared(field(value, "left") or value, default, function, name), bool(default)]

    def _seeds(self, function: Function) -> list[Input]:
        found = [*self._recorded.get(function.subject, ())]
        if (
            not function.parent
            and sum(each.name == function.name for each in self._module.functions.values()) == 1
        ):
            found += self._written_calls.get(function.name, ())
        unique = sorted({json.dumps(inputs) for inputs in found}, key=lambda each: (len(each), each))
        step = max(len(unique) / _MOST_SEEDS, 1)
        return [json.loads(unique[int(index * step)]) for index in range(min(len(unique), _MOST_SEEDS))]

    @cached_property
    def _written_calls(self) -> dict[str, list[Input]]:
        """By the name that is called, the arguments that the module and its importers write out in full."""
        files = [self._module.file, *self._modules.importers(self._module.file)[:_MOST_CALLING_FILES]]
        found: dict[str, list[Input]] = {}
        for node in (node for module in self._modules.parsed(files) for node in module.contents):
            callee = field(node, "function") or field(node, "constructor")
            if callee and nodes.arguments_of(node) and not _is_built_in(callee):
                with suppress(ValueError):
                    inputs = [nodes.literal(each) for each in nodes.arguments_of(node)]
                    found.setdefault(nodes.last_name(callee), []).append(inputs)
        return found

    @cached_property
    def _signatures(self) -> dict[str, Node]:
        declarations = self._types.declarations
        contents = declarations.contents if declarations else []
        return {text(field(each, "name")): each for each in contents if each.type == "function_signature"}

    @cached_property
    def _templates(self) -> Collection[str]:
        return jsdoc.templates(self._module.source.decode("utf-8", "replace"))


def _is_built_in(callee: Node) -> bool:
    """Such as `JSON.parse` or `text.split`, which only share a name with one of the project's functions."""
    holder = text(field(callee, "object"))
    is_global = holder in (
        "JSON",
        "Math",
        "Object",
        "Number",
        "Date",
        "Array",
        "Promise",
        "console",
        "assert",
    )
    return is_global or (bool(holder) and usage.is_built_in_member(nodes.last_name(callee)))
