"""Compiling TypeScript and JSX programs with `tsc`."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from fixhunt.domain.finding import Companion
from fixhunt.languages.dialect import BUILD_SECONDS, ENV, ProgramFolder
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.javascript.syntax import grammar_for
from fixhunt.languages.nodes import around, walk
from fixhunt.sandbox.command import Completed, Mount

# The native compiler, which starts in a tenth of the time that earlier releases take.
_VERSION = "7.1.2"
_NODE_TYPES = ("@types/node@20.19.43",)
_REACT = ("react@19.3.1", "react-dom@19.3.1", "@types/react@19.3.4", "@types/react-dom@19.3.0")
_COMPILED_TO = {".ts": ".js", ".tsx": ".js", ".jsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}
_SCRIPTS = (".js", ".mjs", ".cjs")
_USES_NODE = re.compile(
    r"""\b(?:require|process|Buffer|__dirname|__filename|global|setImmediate)\b|\bmodule\.|import\.meta"""
    r"""|\b(?:from|import)\s*\(?["'](?!\.|react)"""
)
_IMPORTS_REACT = re.compile(r"""["']react(?:-dom)?(?:/[\w.-]+)?["']""")
_OWN_FACTORY = re.compile(r"@jsx\s|\b(?:const|let|var|namespace|import|as)\s+React\b")
_DECORATOR = re.compile(r"(?m)(?:^|[(,{};)])\s*@[\w(]")
_IMPORTS_BY_SOURCE_NAME = re.compile(r"""["']\.[^"'\n]*\.[cm]?tsx?["']""")


class TypeScriptCompiler:
    name = f"TypeScript {_VERSION}"
    extensions: tuple[str, ...] = tuple(_COMPILED_TO)
    packages: tuple[str, ...] = (f"typescript@{_VERSION}", *_NODE_TYPES, *_REACT)
    command: tuple[str, ...] = ("npx", "--yes", f"--package=typescript@{_VERSION}", "tsc")

    def configurations(self, files: Mapping[str, str]) -> Iterator[Companion]:
        sources = json.dumps([file for file in files if file.endswith((*_COMPILED_TO, *_SCRIPTS))])
        for options in _choices(files):
            text = f'{{\n  "compilerOptions": {json.dumps(options)},\n  "files": {sources}\n}}\n'
            yield Companion("tsconfig.json", text)

    def libraries(self, files: Mapping[str, str]) -> list[str]:
        text = "\n".join(files.values())
        needs_react = _IMPORTS_REACT.search(text) or (_has_jsx(files) and not _OWN_FACTORY.search(text))
        return [*(_NODE_TYPES if _USES_NODE.search(text) else ()), *(_REACT if needs_react else ())]

    def compile(self, folder: ProgramFolder, installed: Path, *, checked: bool) -> Completed:
        modules = installed / "node_modules"
        command = [*_compiler_in(modules), "--typeRoots", str(modules / "@types")]
        # A hunt keeps every core busy already, and further threads would only repeat each other's work.
        command += ["--pretty", "false", "--singleThreaded", *([] if checked else ["--noCheck"])]
        return folder.run(command, timeout=BUILD_SECONDS, env=ENV, mounts=[Mount(installed, installed)])

    def output(self, file: str) -> str:
        path = PurePosixPath("out", file)
        return str(path.with_suffix(_COMPILED_TO.get(path.suffix, path.suffix)))

    def variables(self, installed: Path) -> dict[str, str]:
        return {"NODE_PATH": str(installed / "node_modules")}


def _compiler_in(modules: Path) -> list[str]:
    """The native program if npm installed just one, since its wrapper takes as long as a small project."""
    native = list(modules.glob("@typescript/typescript-*/lib/tsc"))
    return [str(native[0])] if len(native) == 1 else ["node", str(modules / "typescript/bin/tsc")]


def _choices(files: Mapping[str, str]) -> Iterator[dict[str, object]]:
    choices = [_needed_options(files)]
    if _DECORATOR.search("\n".join(files.values())):
        # The older kind of decorator goes first, since only it has metadata.
        choices.insert(0, choices[0] | {"experimentalDecorators": True, "emitDecoratorMetadata": True})
    yield from choices
    if any(_needs_an_es_module(file, text) for file, text in files.items()):
        choices = [each | {"module": "esnext", "moduleDetection": "force"} for each in choices]
        yield from choices
    yield choices[0] | {"noCheck": True}


def _needed_options(files: Mapping[str, str]) -> dict[str, object]:
    """Only those that these files need, so that a report stays short."""
    text = "\n".join(files.values())
    options: dict[str, object] = {"target": "es2023", "module": "nodenext", "rootDir": ".", "outDir": "out"}
    options |= {"strict": True, "noImplicitAny": False, "skipLibCheck": True}
    if any(file.endswith((*_SCRIPTS, ".jsx")) for file in files):
        options["allowJs"] = True
    if _has_jsx(files):
        options["jsx"] = "react" if _OWN_FACTORY.search(text) else "react-jsx"
    if _USES_NODE.search(text):
        # Not ["node"], which a linter that asks for types would refuse where they are not installed.
        options["types"] = ["*"]
    if _IMPORTS_BY_SOURCE_NAME.search(text):
        options["rewriteRelativeImportExtensions"] = True
    return options


def _needs_an_es_module(file: str, text: str) -> bool:
    """CommonJS has no `import.meta`, and no `await` outside a function."""
    grammar = grammar_for(file)
    nodes = walk(grammar.parse_in_part(text.encode(errors="replace"))) if grammar else ()
    return "import.meta" in text or any(
        node.type == "await" and not around(node, *FUNCTIONS) for node in nodes
    )


def _has_jsx(files: Mapping[str, str]) -> bool:
    return any(file.endswith((".jsx", ".tsx")) for file in files)


COMPILER = TypeScriptCompiler()
