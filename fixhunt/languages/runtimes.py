"""Finding features that a patch brings in, and that the oldest supported runtime lacks."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

Version = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    since: Version
    hint: bytes  # a pattern that every use matches; only files where it matches anew are parsed


Use = tuple[Feature, int]  # and its line, counted from 1, or 0 for the file as a whole


@dataclass(frozen=True, slots=True)
class OldestRuntime:
    """The oldest release of Python, or of another runtime, that a project says it supports."""

    name: str
    version: Version
    declared_in: str
    features: Sequence[Feature]  # all that the language's folder knows of
    uses_in: Callable[[str, bytes], Collection[Use]]  # given a file's name and content

    def too_new(self, file: str, old: bytes, new: bytes) -> dict[int, Feature]:
        """By line of the new content, the newest feature that this release lacks and the old didn't use."""
        old_lines, new_lines = set(old.splitlines()), set(new.splitlines())
        reaches_further = any(map(is_about_imports, old_lines ^ new_lines))
        added = new if reaches_further else b"\n".join(new_lines - old_lines)
        hinted = {each for each in self.features if self.lacks(each) and re.search(each.hint, added)}
        if not hinted:
            return {}
        uses = [(feature, line) for feature, line in self.uses_in(file, new) if feature in hinted]
        if not uses:
            return {}
        used_before = {feature for feature, _ in self.uses_in(file, old)}
        uses.sort(key=lambda use: (use[0].since, use[0].name))
        return {line: feature for feature, line in uses if feature not in used_before}

    def lacks(self, feature: Feature) -> bool:
        return feature.since > self.version

    def shortfall(self, feature: Feature) -> str:
        """A clause that says why the feature can't be used."""
        return f"{feature.name} needs {self.name} {dotted(feature.since)}, but {self.declaration}"

    @property
    def declaration(self) -> str:
        return f"{self.declared_in} declares support for {dotted(self.version)}"


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def is_about_imports(code: bytes) -> bool:
    """An import changes what other lines mean, as when `Iterable[int]` comes to be from collections.abc."""
    return b"import" in code


def line_starts(source: bytes) -> list[int]:
    """The offset of each line. `bisect` with an offset gives its line, counted from 1."""
    return [0, *(line_end.end() for line_end in re.finditer(rb"\r\n?|\n", source))]
