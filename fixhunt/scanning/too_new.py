"""Finding the fixes that need a newer runtime than the project declares. No run here can show their harm."""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from hashlib import sha256

from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Edit, Fix, Fixed, fixes_by_file, splice
from fixhunt.languages.language import Read
from fixhunt.languages.runtimes import Feature, OldestRuntime, dotted, is_about_imports, line_starts
from fixhunt.trial.reduce import minimize_groups

ApplyAll = Callable[[Sequence[Fix], Collection[Fix]], Fixed]  # the second are left out, with their follow-ups
Check = Callable[[str, bytes], Mapping[int, Feature]]  # by line, what is too new in a file's new content


class RuntimeCheck:
    """Names the fixes to leave out, each with its reason, so that the rest runs on the oldest runtime."""

    def __init__(self, runtime: OldestRuntime, read: Read) -> None:
        self._runtime = runtime
        self._read = read
        self._answers: dict[tuple[str, bytes], Mapping[int, Feature]] = {}

    def at_first_sight(self, fix_set: FixSet) -> dict[Fix, str]:
        """Those whose own edits show it, or whose linter says so. Their follow-ups need not be worked out.

        A linter may target a newer runtime than is declared, as with --isolated. It knows of far more
        than syntax, such as which release made two exceptions one.
        """
        too_new: dict[Fix, str] = {}
        for file, own in fixes_by_file(fix_set.fixes).items():
            by_line = self._check(file, splice(self._read(file) or b"", _edits_that_fit_together(own)))
            if by_line:
                too_new |= self._by_themselves(own, set(by_line.values()))
        runtime = self._runtime
        rest = [fix for fix in fix_set.fixes if fix not in too_new]
        reason = f"the linter makes it only for a newer {runtime.name}, but {runtime.declaration}"
        return too_new | dict.fromkeys(fix_set.only_for_newer(dotted(runtime.version), rest), reason)

    def once_applied(self, fixes: Sequence[Fix], apply: ApplyAll, known: Mapping[Fix, str]) -> dict[Fix, str]:
        """The `known` ones, and any more that show it when the rest is applied with its follow-ups."""
        too_new = dict(known)
        while True:
            rest = [fix for fix in fixes if fix not in too_new]
            features_by_file = self._features_in(apply(rest, too_new))
            if not features_by_file:
                return too_new
            by_file = fixes_by_file(rest)
            for file, features in features_by_file.items():
                found = self._by_themselves(by_file[file], features)
                if not found:
                    together = self._together(by_file[file], too_new, apply)
                    found = dict.fromkeys(together, self._runtime.shortfall(_newest(features)))
                too_new |= found

    def _check(self, file: str, new: bytes) -> Mapping[int, Feature]:
        question = file, sha256(new).digest()
        if question not in self._answers:
            self._answers[question] = self._runtime.too_new(file, self._read(file) or b"", new)
        return self._answers[question]

    def _features_in(self, fixed: Fixed) -> dict[str, set[Feature]]:
        by_file = {file: self._check(file, new) for file, new in fixed.changes.items() if new}
        return {file: set(by_line.values()) for file, by_line in by_file.items() if by_line}

    def _by_themselves(self, fixes: Sequence[Fix], seen: Collection[Feature]) -> dict[Fix, str]:
        """Those of one file that bring in a `seen` feature with no other fix and no follow-up.

        For any other feature, some fix has made up, as `from __future__ import annotations` does.
        """
        file = fixes[0].file
        source = _Source(file, self._read(file) or b"", self._check)
        far_reaching = {fix for fix in fixes if source.changes_imports(fix)}
        groups = [
            *source.groups_on_different_lines(fix for fix in fixes if fix in far_reaching),
            *source.groups_on_different_lines(fix for fix in fixes if fix not in far_reaching),
        ]
        features = {fix: feature for group in groups for fix, feature in source.too_new_among(group).items()}
        return {fix: self._runtime.shortfall(features[fix]) for fix in fixes if features.get(fix) in seen}

    def _together(self, fixes: Sequence[Fix], left_out: Collection[Fix], apply: ApplyAll) -> list[Fix]:
        """Those of the rules whose follow-ups are too new, or the hunks that only parse with each other."""

        def is_too_new(some: Sequence[Fix]) -> bool:
            # The other rules are left out too, or any fix in the file would bring theirs as follow-ups.
            rules = {rule for fix in some for rule in fix.rules}
            others = [fix for fix in fixes if rules.isdisjoint(fix.rules)]
            return bool(self._features_in(apply(some, [*left_out, *others])))

        return minimize_groups(fixes, lambda fix: fix.rules[0], is_too_new)


class _Source:
    """One file. Parsing it is dear, so many fixes are tried at once and told apart by their lines."""

    def __init__(self, file: str, content: bytes, check: Check) -> None:
        self._file = file
        self._content = content
        self._check = check
        self._lines = content.splitlines()
        self._starts = line_starts(content)

    def changes_imports(self, fix: Fix) -> bool:
        old = [line for number in self._lines_of(fix) for line in self._lines[number - 1 : number]]
        return any(map(is_about_imports, [*old, *(edit.text for edit in fix.edits)]))

    def groups_on_different_lines(self, fixes: Iterable[Fix]) -> list[list[Fix]]:
        """The fixes in few groups, in none of which two fixes touch one line."""
        groups: list[tuple[list[Fix], set[int]]] = []
        for fix in sorted(fixes, key=lambda fix: fix.edits):
            lines = self._lines_of(fix)
            with_room = next((group for group in groups if group[1].isdisjoint(lines)), None)
            if with_room is None:
                groups.append(([fix], lines))
            else:
                with_room[0].append(fix)
                with_room[1].update(lines)
        return [members for members, _ in groups]

    def too_new_among(self, group: Sequence[Fix]) -> dict[Fix, Feature]:
        features = self._check(self._file, self._with(group))
        if not features:
            return {}
        if len(group) == 1:
            return {group[0]: _newest(features.values())}
        writers = self._writers(group)
        if features.keys() <= writers.keys() and not any(map(self.changes_imports, group)):
            oldest_first = sorted(features, key=lambda line: features[line].since)
            return {writers[line]: features[line] for line in oldest_first}
        # A line may be too new by another fix's doing, so those who wrote such lines are tried apart.
        suspects = {writers[line] for line in features if line in writers}
        if len(suspects) in (0, len(group)):
            suspects = set(group[: len(group) // 2])
        first = self.too_new_among([fix for fix in group if fix in suspects])
        return first | self.too_new_among([fix for fix in group if fix not in suspects])

    def _writers(self, group: Sequence[Fix]) -> dict[int, Fix]:
        """By line of the file with all of these fixes, the fix that wrote on it."""
        starts = line_starts(self._with(group))
        owners = {edit: fix for fix in group for edit in fix.edits}
        writers: dict[int, Fix] = {}
        growth = 0
        for edit in sorted(owners):
            start = edit.start + growth
            writers |= dict.fromkeys(_lines_between(starts, start, start + len(edit.text)), owners[edit])
            growth += len(edit.text) - (edit.end - edit.start)
        return writers

    def _with(self, group: Sequence[Fix]) -> bytes:
        return splice(self._content, [edit for fix in group for edit in fix.edits])

    def _lines_of(self, fix: Fix) -> set[int]:
        return {line for edit in fix.edits for line in _lines_between(self._starts, edit.start, edit.end)}


def _edits_that_fit_together(fixes: Iterable[Fix]) -> list[Edit]:
    """As many as can be. Of two that overlap, the one that ends first leaves more room."""
    edits = sorted({edit for fix in fixes for edit in fix.edits})
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.end):
        if not kept or kept[-1].end <= edit.start:
            kept.append(edit)
    return kept


def _lines_between(starts: Sequence[int], start: int, end: int) -> range:
    return range(bisect(starts, start), bisect(starts, end) + 1)


def _newest(features: Iterable[Feature]) -> Feature:
    return max(features, key=lambda feature: (feature.since, feature.name))
