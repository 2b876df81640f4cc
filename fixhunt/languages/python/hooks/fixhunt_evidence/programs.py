"""Writing a case as a short program that calls `show`.

Values are kept as source. In it, a reference stands for a name that must be imported, and a sign tells that
the project gives no evidence for the value. Both use characters that `repr` never writes.
"""

from __future__ import annotations

import keyword
import re
from inspect import Parameter
from typing import Mapping, NamedTuple, Sequence

UNEVIDENCED = "\1"
FUNCTIONS = [f"lambda *args, **named: {result}" for result in ("args", "args[0]", "None", "1", "args[-1]")]
_REFERENCE = re.compile("\0([^:\0]*):([^.\0]*)([^\0]*)\0")
_IMMUTABLE = re.compile(r"""None|True|False|[-\d.e]+|b?'[^']*'|b?"[^"]*"|lambda .*|float\(.*|\(\)""")
_TAKEN = {"show", "shown", "result", "instance", "error", "os", "re", "sys", "time", "itertools", "asyncio"}

Parameters = Sequence[tuple]  # type: ignore[type-arg]  # the name and the kind of each

# A folder to work in, for code that has to do with files.
SCRATCH = """\
import os, pathlib, tempfile
os.chdir(tempfile.mkdtemp()); os.makedirs("top/dir"); os.chdir("top"); os.symlink("dir", "link")
for name in ("a.txt", ".hidden", "dir/b.txt"): pathlib.Path(name).write_bytes(b"one\\r\\ntwo \\n\\n3")"""
_LISTING = 'show({str(p): p.is_file() and p.read_bytes() for p in sorted(pathlib.Path().rglob("*"))})'
# By a function's manner, how its result is used up.
_USES = {
    "plain": "show({})",
    "generator": "show(list(\0itertools:\0.islice({}, 50)))",
    "partly": "show(next({}, None))",
    "coroutine": "show(\0asyncio:\0.run({}))",
    "async generator": "async def items(): return [item async for item in {}]\n"
    "show(\0asyncio:\0.run(items()))",
    "context": "with {} as result: show(result)",
    "statement": "{}",
}


def reference(module: str, qualified_name: str) -> str:
    """With no name, it stands for the module."""
    return f"\0{module}:{qualified_name}\0"


class Call(NamedTuple):
    target: str  # source; that of a method or a property starts with "instance."
    parameters: Parameters
    arguments: Mapping[str, str]
    manner: str = "plain"  # a key of _USES, or "property" or "setter"

    def text(self) -> str:
        if self.manner == "property":
            return self.target
        if self.manner == "setter":
            return f"{self.target} = {next(iter(self.arguments.values()), None)}"
        return f"{self.target}({argument_list(self.parameters, self.arguments)})"


class Trial(NamedTuple):
    call: Call
    instance: str = ""
    history: tuple[Call, ...] = ()  # calls on the instance that come first
    then: tuple[Call, ...] = ()  # calls of the function that it returns, and so on
    helpers: tuple[str, ...] = ()  # functions that hang on the last of those, as `cache_info` does
    is_repeated: bool = False
    has_files: bool = False  # it runs in a scratch folder


def argument_list(parameters: Parameters, arguments: Mapping[str, str]) -> str:
    texts, has_gap = [], False
    for name, kind in parameters:
        if name not in arguments:
            has_gap = True
        elif kind == Parameter.VAR_POSITIONAL:
            texts += [] if has_gap or arguments[name] == "()" else ["*" + arguments[name]]
        elif kind == Parameter.VAR_KEYWORD:
            texts += [] if arguments[name] == "{}" else ["**" + arguments[name]]
        elif has_gap or kind == Parameter.KEYWORD_ONLY:
            texts.append(f"{name}={arguments[name]}")
        else:
            texts.append(arguments[name])
    return ", ".join(texts)


def program(trial: Trial) -> str:
    lines = [SCRATCH] if trial.has_files else []
    if trial.instance:
        lines.append(f"instance = {trial.instance}")
    lines += [call.text() for call in trial.history]
    # An argument that the call could change gets a name, so that it can be shown afterwards.
    variables = {}
    arguments = dict(trial.call.arguments)
    imported = {match[2] or match[1] for match in _REFERENCE.finditer(source_of(trial))}
    for name, kind in trial.call.parameters:
        source = arguments.get(name, "None").replace(UNEVIDENCED, "")
        if kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD) and not _IMMUTABLE.fullmatch(source):
            is_taken = name in _TAKEN or name in imported or name in __builtins__  # type: ignore[operator]
            arguments[name] = name + "_" if is_taken or keyword.iskeyword(name) else name
            variables[arguments[name]] = source
    lines += [f"{name} = {source}" for name, source in variables.items()]
    *earlier, last = [trial.call._replace(arguments=arguments), *trial.then]
    lines += [f"result = {call.text()}" for call in earlier]
    use = _USES.get("statement" if last.manner == "setter" else last.manner, _USES["plain"])
    lines += [use.format(last.text())] * (2 if trial.is_repeated else 1)
    lines += [f"show(result.{name}())" for name in trial.helpers * 2]
    lines += [f"show({name})" for name in [*variables, *(["instance"] if trial.instance else [])]]
    return with_imports("\n".join(lines + ([_LISTING] if trial.has_files else [])))


def source_of(trial: Trial) -> str:
    """All the source that a trial is made of."""
    return " ".join([trial.instance, *(call.text() for call in (*trial.history, trial.call, *trial.then))])


def with_imports(source: str) -> str:
    names: dict[tuple[str, str], str] = {}

    def name_of(match: re.Match[str]) -> str:
        module, name, rest = match.groups()
        if (module, name) not in names:
            is_taken = name in names.values() or name in _TAKEN
            names[module, name] = f"{name}_{len(names)}" if name and is_taken else name or module
        return names[module, name] + rest

    body = _REFERENCE.sub(name_of, source).replace(UNEVIDENCED, "")
    imports = [
        f"from {module} import {name}" + (f" as {alias}" if alias != name else "")
        if name
        else f"import {module}"
        for (module, name), alias in names.items()
    ]
    return "\n".join([*imports, body])


def doubt_about(trial: Trial) -> str:
    """Which input the project gives no evidence for."""
    calls = (trial.call, *trial.then, *trial.history)
    for name, source in [
        *(pair for call in calls for pair in call.arguments.items()),
        ("self", trial.instance),
    ]:
        if UNEVIDENCED in source:
            return f"`{name}` is `{with_imports(source).splitlines()[-1]}`"
    return ""
