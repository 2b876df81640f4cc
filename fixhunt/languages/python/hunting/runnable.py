"""Making an example run on plain values and print what it does."""

import ast
import re
from random import Random
from textwrap import dedent, indent

from fixhunt.languages.python.hunting.bindings import argument, definition, free_names, stand_ins
from fixhunt.languages.python.hunting.source import FUNCTIONS, PythonProgram, is_text, with_prelude
from fixhunt.languages.python.hunting.values import PLAIN, imports_for

VARIANTS = 12


def runnable(example: str, rng: Random) -> list[str]:
    source = _parsed(example)
    if not source:
        return []
    # One that is complete runs as it is, and its own words read best in a report.
    programs = [source.text] if "print(" in source.text and not free_names(source) else []
    for number in range(2 if programs else VARIANTS):
        # Printing more shows more, but may take away the very shape that the rule looks for.
        shown = PythonProgram.of(_printing(source, everything=number % 2 == 0)) or source
        programs.append(_completed(shown, rng, PLAIN[number // 2 % 4]))
    # Some rules are about the file as a whole: its first line, its last, or that it does nothing.
    whole = with_prelude(source.text, stand_ins(source))
    return list(dict.fromkeys([*programs, whole, whole.rstrip("\n"), f"{whole}\n\n"]))


def _parsed(example: str) -> PythonProgram | None:
    text = dedent(example)
    if text.startswith(">>>"):
        text = "".join(
            line[4:] for line in text.splitlines(keepends=True) if line.startswith((">>> ", "... "))
        )
    source = PythonProgram.of(text)
    if not source:
        return None
    outside = [
        node
        for node in source.parents
        if not any(isinstance(a, (*FUNCTIONS, ast.Lambda)) for a in source.ancestors(node))
    ]
    if any(isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) for node in outside):
        return PythonProgram.of(f"async def example():\n{indent(text, '    ')}")
    if any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in outside):
        return PythonProgram.of(f"def example():\n{indent(text, '    ')}")
    return source


def _printing(source: PythonProgram, *, everything: bool) -> str:
    edits = []
    for number, statement in enumerate(source.statements):
        parent, code = source.parents[statement], source.code(statement)
        is_empty = isinstance(statement, ast.Pass) or code == "..."
        if is_empty and everything and not isinstance(parent, (ast.ClassDef, ast.Module)):
            shown = [*_stored(getattr(parent, "target", None)), *_stored(*getattr(parent, "items", ()))]
            edits.append((*source.span(statement), f"print({', '.join(shown) or number})"))
        elif (
            isinstance(statement, ast.Expr)
            and not is_text(statement)
            and not code.startswith(("print(", "yield"))
        ):
            if everything or not isinstance(statement.value, ast.Call | ast.Await):
                edits.append((*source.span(statement), f"print({_listed(statement.value, code)})"))
        elif (
            isinstance(statement, FUNCTIONS)
            and everything
            and not isinstance(statement.body[-1], ast.Return | ast.Raise)
        ):
            assigned = [node for node in statement.body if isinstance(node, ast.Assign | ast.AugAssign)]
            if names := _stored(*assigned):
                edits.append(source.after(statement.body[-1], f"print({', '.join(names)})"))
    return source.edited(edits)


def _listed(node: ast.expr, code: str) -> str:
    """An iterator prints as its address."""
    is_lazy = re.match(
        r"(?:map|filter|zip|reversed|enumerate|iter|(?:itertools\.)?(?:starmap|chain)\S*)\(", code
    )
    return f"*{code}" if is_lazy or isinstance(node, ast.GeneratorExp) else code


def _stored(*nodes: ast.AST | None) -> list[str]:
    names = (n for node in nodes if node for n in ast.walk(node) if isinstance(n, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))


def _completed(source: PythonProgram, rng: Random, usual: str) -> str:
    free = free_names(source)
    definitions = [definition(source, name, rng, usual) for name in free]
    calls = [call for statement in source.tree.body for call in _calls(source, statement, rng, usual)]
    changed = [name for name, text in zip(free, definitions, strict=True) if text.startswith(f"{name} = ")]
    assignments = [s for s in source.statements if isinstance(s, ast.Assign | ast.AugAssign | ast.AnnAssign)]
    at_top = (
        s
        for s in assignments
        if not any(isinstance(a, (*FUNCTIONS, ast.ClassDef)) for a in source.ancestors(s))
    )
    names = [
        *changed,
        *(
            name
            for s in at_top
            if s.value
            for name in _stored(*getattr(s, "targets", None) or [getattr(s, "target", None)])
        ),
    ]
    # Not every one is sure to be bound, so some variants leave some out.
    shown = [name for name in dict.fromkeys(names) if rng.random() < 0.9 and not name.startswith("_")]
    body = "\n".join([source.text.rstrip("\n"), *calls, *([f"print({', '.join(shown)})"] if shown else [])])
    if (
        any(isinstance(statement, ast.Raise | ast.Assert) for statement in source.statements)
        and rng.random() < 0.5
    ):
        body = f"try:\n{indent(body, '    ')}\nexcept Exception as error:\n    print(repr(error))"
    files = [f'open({name!r}, "a").close()' for name in _file_names(source)]
    added = "\n".join([*definitions, *calls])
    prelude = [stand_ins(source), imports_for(added, "\n".join([*definitions, ""])), *files, *definitions]
    return with_prelude(f"{body}\n", "\n".join(filter(None, prelude)))


def _file_names(source: PythonProgram) -> list[str]:
    if not re.search(r"\b(?:open|Path|os)\b", source.text):
        return []
    texts = (node.value for node in source.expressions if isinstance(node, ast.Constant))
    return list(
        dict.fromkeys(
            text for text in texts if isinstance(text, str) and re.fullmatch(r"\w+\.\w{2,4}|file\w*", text)
        )
    )


def _calls(source: PythonProgram, statement: ast.stmt, rng: Random, usual: str) -> list[str]:
    """For what the example defines and never uses."""
    name = getattr(statement, "name", "")
    if not name or any(isinstance(node, ast.Name) and node.id == name for node in source.expressions):
        return []
    if isinstance(statement, FUNCTIONS):
        return [_call(source, statement, name, 0, rng, usual)]
    methods = [node for node in getattr(statement, "body", ()) if isinstance(node, FUNCTIONS)]
    initializer = next((method for method in methods if method.name == "__init__"), None)
    instance = f"{name}({_arguments(source, initializer, 1, rng, usual) if initializer else ''})"
    calls = [f"print({instance}.__class__.__name__)"] if initializer else []
    for method in (method for method in methods if method is not initializer and rng.random() < 0.8):
        decorators = [ast.unparse(decorator) for decorator in method.decorator_list]
        if any("property" in decorator for decorator in decorators):
            calls.append(f"print({instance}.{method.name})")
        else:
            calls.append(
                _call(
                    source, method, f"{instance}.{method.name}", "staticmethod" not in decorators, rng, usual
                )
            )
    return calls


def _call(
    source: PythonProgram,
    function: ast.FunctionDef | ast.AsyncFunctionDef,
    callee: str,
    skipped: int,
    rng: Random,
    usual: str,
) -> str:
    call = f"{callee}({_arguments(source, function, skipped, rng, usual)})"
    if isinstance(function, ast.AsyncFunctionDef):
        return f"print(asyncio.run({call}))"
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))
    return f"print({'*' * yields}{call})"


def _arguments(
    source: PythonProgram,
    function: ast.FunctionDef | ast.AsyncFunctionDef,
    skipped: int,
    rng: Random,
    usual: str,
) -> str:
    parameters = [*function.args.posonlyargs, *function.args.args]
    required = parameters[skipped : len(parameters) - len(function.args.defaults)]
    values = [argument(source, function, parameter.arg, rng, usual) for parameter in required]
    named = zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True)
    return ", ".join(
        [*values, *(f"{parameter.arg}={usual}" for parameter, default in named if default is None)]
    )
