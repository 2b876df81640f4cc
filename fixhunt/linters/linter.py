"""One release of one linter, run in the sandbox."""

import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter

from fixhunt.domain.result import Omission, Tool
from fixhunt.errors import FixhuntError
from fixhunt.linters.caller import OUTPUT_LIMIT, Caller, LinterCrashError
from fixhunt.linters.diagnostics import Report, Rewritten, omission, read_diagnostics
from fixhunt.linters.notebooks import is_notebook, placed_in_file
from fixhunt.linters.place import Place, as_arguments, batches, relative
from fixhunt.linters.records import LintRecord, by_file
from fixhunt.linters.rewrite import add_unreported_fixes, rewrite
from fixhunt.linters.rules import Rule, RuleDocs, Selection
from fixhunt.linters.tally import Tally, tally_fixes
from fixhunt.linters.template import expand


@dataclass(frozen=True, slots=True)
class FixRecipe:
    """How a person applies a fix as fixhunt did."""

    command: list[str]
    files: dict[str, str] = field(default_factory=dict)  # such as a configuration
    packages: list[str] = field(default_factory=list)  # from npm


_RECIPE = TypeAdapter(FixRecipe)
_RULES = TypeAdapter(list[Rule])


# Output with too many fixes shows that in its first part, which spares the memory for the rest.
_OUTPUT_FOR_A_TALLY = 192 * 1024 * 1024
_RECORDS = TypeAdapter(list[LintRecord])
_NAMES = TypeAdapter(list[str])
_DOCS = TypeAdapter(list[RuleDocs])


@dataclass(frozen=True, slots=True)
class Linter(Caller):
    _own_rules: list[Rule] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def tool(self) -> Tool:
        return Tool(self.spec.id, self.release.version, self.release.origin)

    def catalog(self, place: Place, *, isolated: bool = False, quick: bool = False) -> list[Rule]:
        """List the rules. `isolated` leaves out plugins. With `quick`, a slow label may read "sometimes"."""
        query = self.spec.catalog
        # A release that a project brought could say anything, so it has no memory.
        if not (query.cache and self.release.memory):
            return self.ask(place, query, {"isolated": isolated, "quick": quick}, _RULES)
        exact = self.release.memory / f"catalog-{self._catalog_fingerprint()}.json"
        file = exact.with_suffix(".quick.json") if quick else exact
        for kept in dict.fromkeys([exact, file]):
            with suppress(OSError, ValueError):
                return _RULES.validate_json(kept.read_bytes())
        rules = self.ask(place, query, {"isolated": True, "quick": quick}, _RULES)
        with suppress(OSError):
            _write_at_once(file, _RULES.dump_json(rules))
        return rules

    def lint(
        self,
        place: Place,
        selection: Selection,
        files: Sequence[str] = (),
        check_size: Callable[[Tally], None] | None = None,
    ) -> Report:
        """Lint these files, or the whole folder, keeping only the fixes that the selection asks for.

        `check_size` hears how many fixes there are before they are read, and may refuse them by raising.
        """
        report = self._lint(place, selection, files, quick=False, check_size=check_size)
        add_unreported_fixes(self, place, selection, report)
        return report

    def remarks(self, place: Place, selection: Selection, files: Sequence[str]) -> Report:
        """Like `lint`, without the fixes that take extra work to learn."""
        return self._lint(place, selection, files, quick=True)

    def fix(self, place: Place, selection: Selection, files: Sequence[str]) -> dict[str, Rewritten]:
        """What the linter's own --fix makes of each file. The copy is left rewritten."""
        return rewrite(self, place, selection, files)

    def recipe(self, place: Place, selection: Selection, file: str) -> FixRecipe:
        """The command is empty if the spec doesn't say."""
        variables = {**self.variables(selection), "files": [file], "version": self.release.version}
        if self.spec.recipe:
            return self.ask(place, self.spec.recipe, variables | {"files": as_arguments([file])}, _RECIPE)
        return FixRecipe(expand(self.spec.reproduce, variables))

    def correctness(self, place: Place, files: Sequence[str], runtime: str | None = None) -> Report:
        """Errors such as an undefined name, whatever the repository configures."""
        if not self._own_rules:
            self._own_rules[:] = self.catalog(place, isolated=True, quick=True)
        rules = tuple(rule for rule in self._own_rules if rule.id in self.spec.correctness)
        if not rules:
            return Report()
        return self._lint(place, Selection(rules, isolated=True, runtime=runtime), files, quick=True)

    def enabled(self, place: Place, files: Sequence[str], catalog: Sequence[Rule] = ()) -> list[str]:
        """The rules that the repository enables for any of these files. A `catalog` at hand saves a call."""
        query = self.spec.enabled
        if not query:
            raise FixhuntError(
                f"fixhunt cannot tell which rules of {self.spec.id} a project enables.",
                "A scan needs no such list. If the tool spec is your own, give it an `enabled` query.",
            )
        sources = sorted(file for file in files if self.spec.is_code(file) and not is_notebook(file))
        groups = self._one_per_configuration(place, sources) if query.per_configuration else batches(sources)
        names = {
            name
            for group in groups
            for name in self.ask(place, query, {"files": as_arguments(group)}, _NAMES)
        }
        catalog = catalog or self.catalog(place, quick=True)
        # Some releases print a rule's name, in a spelling of their own.
        spelled = {_letters(name) for name in names - {rule.id for rule in catalog}}
        return [rule.id for rule in catalog if rule.id in names or _letters(rule.name or rule.id) in spelled]

    def disabled(self, place: Place, files: Sequence[str]) -> set[str]:
        """The rules that the repository turns off by name, if the spec has a query for them."""
        query = self.spec.adopt and self.spec.adopt.disabled
        if not query:
            return set()
        groups = batches(sorted(filter(self.spec.is_code, files)))
        answers = [set(self.ask(place, query, {"files": as_arguments(group)}, _NAMES)) for group in groups]
        return set.intersection(*answers) if answers else set()

    def docs(self, place: Place, rules: Sequence[str]) -> dict[str, RuleDocs]:
        """The rules' documentation, as far as the release ships it: that may be a link alone, or nothing."""
        if not (self.spec.docs and rules):
            return {}
        found = self.ask(place, self.spec.docs, {"rules": rules}, _DOCS)
        return {docs.id: docs for docs in found if docs.id in rules}

    def _lint(
        self,
        place: Place,
        selection: Selection,
        files: Sequence[str],
        *,
        quick: bool,
        check_size: Callable[[Tally], None] | None = None,
    ) -> Report:
        lint, report = self.spec.lint, Report()
        records: list[LintRecord] = []
        locate = cache(lambda name, directory: relative(name, place, directory))
        for batch in batches(as_arguments(files) or ["."]):
            variables = {**self.variables(selection), "files": batch, "quick": quick}
            for limit in (_OUTPUT_FOR_A_TALLY, OUTPUT_LIMIT):
                done = self.run(place, lint, variables, output_limit=limit)
                if check_size and lint.tally:
                    check_size(tally_fixes(lint.tally, done.stdout, selection, lambda name: locate(name, "")))
                if len(done.stdout) < limit:
                    break
            self.check(lint, done)
            records += self.read(lint, done, _RECORDS)
            stderr = done.stderr.decode(errors="replace")
            report.notes.extend(match[0] for match in (lint.note.finditer(stderr) if lint.note else ()))
            for match in lint.unreadable.finditer(stderr) if lint.unreadable else ():
                reason = match.groupdict().get("reason") or match[0]
                report.errors.setdefault(locate(match["file"], ""), []).append(reason)
        if crash := next((record for record in records if record.crash), None):
            cause = f"{self} crashed on {locate(crash.file, '')}."
            raise LinterCrashError(cause, "Try another release with --tool-version.", crash.message)
        for file, found in by_file(records, locate).items():
            source = place.read(file)
            if source is not None:
                self._add_file(report, file, source, found, selection)
        return report

    def _add_file(
        self, report: Report, file: str, source: bytes, records: Sequence[LintRecord], selection: Selection
    ) -> None:
        is_tried = self.spec.other_files or self.spec.is_code(file)
        for record in records:
            if reason := omission(record, selection, in_tried_file=is_tried):
                report.left_out.append((reason, file, record.rule or ""))
        if not is_tried:
            return
        unit = self.spec.lint.unit
        if is_notebook(file):
            records, unit = placed_in_file(records, source, unit), "bytes"
        found = report.diagnostics[file] = read_diagnostics(records, source, unit, selection)
        report.left_out += [(Omission.OVERLAPPING_EDITS, file, d.rule) for d in found if d.overlapping]
        if errors := [record.message for record in records if record.syntax_error]:
            report.errors.setdefault(file, []).extend(errors)

    def _catalog_fingerprint(self) -> str:
        helpers = sorted(self.spec.helpers.rglob("*")) if self.spec.helpers else []
        parts = [
            self.spec.catalog.model_dump_json().encode(),
            *(f.read_bytes() for f in helpers if f.is_file()),
        ]
        return sha256(b"\0".join(parts)).hexdigest()[:16]

    def _one_per_configuration(self, place: Place, files: Sequence[str]) -> list[list[str]]:
        @cache
        def configured(folder: PurePosixPath) -> bool:
            return any(place.read(str(folder / name)) is not None for name in self.spec.detect)

        nearest = {next(filter(configured, PurePosixPath(file).parents), None): file for file in files}
        return [[file] for file in nearest.values()]


def _write_at_once(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        Path(scratch, file.name).write_bytes(content)
        Path(scratch, file.name).replace(file)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
