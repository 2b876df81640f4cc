"""The examples that a hunt starts from, and which rules they set off.

A rule also starts from the other hunted rules' examples, so the same seed can give other findings under
another choice of rules. `hunt` also tries ONE_RULE_EFFORT times as many mutants at a time as `sweep`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from textwrap import dedent

from fixhunt.errors import FixhuntError
from fixhunt.hunting.workbench import Workbench
from fixhunt.languages.dialect import Dialect
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.registry import seed_files
from fixhunt.linters.caller import LinterCrashError
from fixhunt.linters.rules import Rule, RuleDocs, Selection

MAX_FILES, MAX_FILE_BYTES = 20_000, 256 * 1024
MAX_EXAMPLE_LINES = 40

_FENCE = re.compile(r"(?ms)^([ \t]*)```+([\w+#]*)[^\n]*\n(.*?)^\1```")
_SEPARATOR = re.compile(r"(?m)^(?:#|//) ---.*\n")


class ExampleOrigin(Enum):
    DOCS = auto()  # of the rule itself
    GIVEN = auto()  # with --examples, or by a model
    BUILT_IN = auto()  # fixhunt's own, and other rules' docs


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    origin: ExampleOrigin


@dataclass(frozen=True, slots=True)
class _Remark:
    rule: str
    example: str
    has_fix: bool


def in_docs(docs: RuleDocs | None, dialect: Dialect) -> list[str]:
    fences = _FENCE.finditer(docs.text if docs else "")
    blocks = ((fence[2].lower(), dedent(fence[3])) for fence in fences)
    return [_keeping(f".{name}", text, dialect) for name, text in blocks if name in dialect.fences]


def _keeping(extension: str, example: str, dialect: Dialect) -> str:
    """The example under a name that says what kind of file it is, where that matters."""
    files = ProgramFiles.of(example, dialect.extension)
    if files.is_named or extension not in dialect.other_extensions:
        return example
    return files.named(f"program{extension}").text()


def built_in(language: str) -> list[str]:
    files = seed_files(language)
    parts = (part for file in files for part in _SEPARATOR.split(file.read_text(encoding="utf-8"))[1:])
    return [part for part in parts if part.strip()]


def given(folders: Sequence[Path], extensions: Sequence[str], dialect: Dialect) -> list[str]:
    files = sorted(
        f for folder in folders for f in folder.rglob("*") if f.suffix.lower() in extensions and f.is_file()
    )
    if folders and not files:
        raise FixhuntError(f"--examples holds no file that ends in {', '.join(extensions)}.")
    if len(files) > MAX_FILES:
        raise FixhuntError(f"--examples holds {len(files):,} programs; the limit is {MAX_FILES:,}.")
    small = [file for file in files if file.stat().st_size <= MAX_FILE_BYTES]
    if files and not small:
        raise FixhuntError(f"Every program of --examples is over the limit of {MAX_FILE_BYTES >> 10} KB.")
    texts = ((file.suffix.lower(), file.read_text(encoding="utf-8-sig", errors="replace")) for file in small)
    return [_keeping(extension, part, dialect) for extension, text in texts for part in _parts(text)]


def _parts(text: str) -> Iterator[str]:
    """A linter's fixture holds many cases, which rarely all run. Each paragraph gets the file's imports."""
    if text.count("\n") <= MAX_EXAMPLE_LINES:
        yield text
    imports = "".join(
        re.findall(r"(?m)^(?:import [^\n({]+|from \S+ import [^\n(]+|#include .+)\n", text)[:10]
    )
    for paragraph in re.split(r"\n\s*\n(?=\S)", text):
        if paragraph.count("\n") <= MAX_EXAMPLE_LINES and paragraph != text:
            yield f"{imports}{paragraph}\n"


def by_rule(
    workbench: Workbench,
    dialect: Dialect,
    rules: Sequence[Rule],
    docs: Mapping[str, RuleDocs],
    own: Sequence[str],
) -> dict[str, list[Example]]:
    """Each rule's documented examples, then whatever else it has a remark on."""
    documented = {rule.id: in_docs(docs.get(rule.id), dialect) for rule in rules}
    others = [text for texts in documented.values() for text in texts] + built_in(
        workbench.linter.spec.language
    )
    origins = dict.fromkeys(others, ExampleOrigin.BUILT_IN) | dict.fromkeys(own, ExampleOrigin.GIVEN)
    found = {rule: dict.fromkeys(texts, ExampleOrigin.DOCS) for rule, texts in documented.items()}
    # A remark that a rule shares with its aliases comes under one name, so those with no fix are asked again.
    waiting = list(rules)
    while waiting:
        remarks = _remarks(workbench, dialect, workbench.selection(waiting, unsafe=False), list(origins))
        for remark in remarks:
            found[remark.rule].setdefault(remark.example, origins[remark.example])
        fixing = {remark.rule for remark in remarks if remark.has_fix}
        if not fixing:
            break
        waiting = [rule for rule in waiting if rule.id not in fixing and not documented[rule.id]]
    return {rule: [Example(text, origin) for text, origin in texts.items()] for rule, texts in found.items()}


def _remarks(
    workbench: Workbench, dialect: Dialect, selection: Selection, texts: Sequence[str]
) -> list[_Remark]:
    files, firsts = workbench.side_by_side(texts, dialect.extension)
    if not files:
        return []
    try:
        with workbench.workspace.copy(files) as copy:
            report = workbench.linter.remarks(copy, selection, firsts)
    except LinterCrashError:
        if len(texts) == 1:
            return [_Remark(rule.id, texts[0], has_fix=False) for rule in selection.rules or ()]
        half = len(texts) // 2
        return _remarks(workbench, dialect, selection, texts[:half]) + _remarks(
            workbench, dialect, selection, texts[half:]
        )
    named = zip(firsts, texts, strict=True)
    return [
        _Remark(each.rule, text, has_fix=bool(each.edits or each.diff))
        for file, text in named
        for each in report.diagnostics.get(file, ())
    ]
