"""Finding what a patch uses that the oldest Node.js that the project supports lacks."""

import re
from bisect import bisect

from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.syntax import grammar_for
from fixhunt.languages.runtimes import Feature, OldestRuntime, Use, Version, line_starts
from fixhunt.project import Project

# Each feature, with the type of the node in which its hint must end.
_SYNTAX = {
    Feature("`let` or `const`", (4,), rb"\b(?:let|const)\b"): "let const",
    Feature("an arrow function", (4,), rb"=>"): "=>",
    Feature("a template literal", (4,), rb"`"): "`",
    Feature("spread or rest syntax", (6,), rb"\.\.\."): "...",
    Feature("destructuring", (6,), rb"\b(?:var|let|const)\s*[\[{]"): "[ {",
    Feature("the `u` flag of a regular expression", (6,), rb"/[a-z]*u"): "regex_flags",
    Feature("the `**` operator", (7,), rb"\*\*"): "** **=",
    Feature("`async`", (7, 6), rb"\basync\b"): "async",
    Feature("object spread", (8, 3), rb"\{\s*\.\.\."): "...",
    Feature("`catch` without a binding", (10,), rb"\bcatch\s*\{"): "{",
    Feature("a numeric separator", (12, 5), rb"\b\d\w*_"): "number",
    Feature("optional chaining", (14,), rb"\?\."): "?. optional_chain",
    Feature("the `??` operator", (14,), rb"\?\?"): "??",
    Feature("logical assignment", (15,), rb"(?:\?\?|&&|\|\|)="): "??= &&= ||=",
    Feature("the `v` flag of a regular expression", (20,), rb"/[a-z]*v"): "regex_flags",
}
_METHODS = {
    (4,): "Object.assign Number.parseInt Number.parseFloat .startsWith .endsWith",
    (6,): ".includes",
    (7,): "Object.entries Object.values",
    (10,): ".trimStart .trimEnd",
    (11,): ".flat .flatMap",
    (12,): "Object.fromEntries .matchAll",
    (15,): ".replaceAll",
    (16, 6): ".at",
    (16, 9): "Object.hasOwn",
    (18,): ".findLast .findLastIndex",
    (20,): ".toSorted .toReversed .toSpliced",
    (21,): "Object.groupBy",
}
_LIBRARY = {
    **{
        Feature(f"`{name}()`", since, re.escape(name).encode() + rb"(?=\()"): "property_identifier"
        for since, names in _METHODS.items()
        for name in names.split()
    },
    Feature("`globalThis`", (12,), rb"\bglobalThis\b"): "identifier",
    Feature("`structuredClone()`", (17,), rb"\bstructuredClone\b"): "identifier",
    Feature("a `node:` import", (12, 20), rb"""\b(?:from|import)[ (]*['"]node:"""): "string_fragment",
    Feature("`require()` of a `node:` name", (14, 18), rb"""\brequire\(['"]node:"""): "string_fragment",
    Feature(
        "`import.meta.dirname` or `.filename`", (20, 11), rb"import\.meta\.(?:dir|file)name"
    ): "property_identifier",
}


def oldest_runtime(project: Project) -> OldestRuntime | None:
    ranges = (PackageJson.parse(project.text(f / "package.json")).node_range for f in project.folders)
    oldest = _oldest(next(filter(None, ranges), ""))
    if not oldest:
        return None
    return OldestRuntime("Node.js", oldest, "package.json", [*_SYNTAX, *_LIBRARY], _uses_in)


def _oldest(allowed: str) -> Version | None:
    floors = [re.match(r"[\s>=^~v]*(\d{1,4})(?:\.(\d{1,4}))?", choice) for choice in allowed.split("||")]
    return min((int(floor[1]), int(floor[2] or 0)) for floor in floors if floor) if all(floors) else None


def _uses_in(file: str, source: bytes) -> set[Use]:
    grammar = grammar_for(file)
    root = grammar and grammar.parse(source)
    if not root:
        return set()

    def kind_before(offset: int) -> str | None:
        node = root.descendant_for_byte_range(offset - 1, offset)
        return node.type if node else None

    # A compiler rewrites the syntax of TypeScript and JSX for its target, but supplies no missing method.
    features = _LIBRARY | (_SYNTAX if file.endswith("js") else {})
    starts = line_starts(source)
    return {
        (feature, bisect(starts, match.end() - 1))
        for feature, kinds in features.items()
        for match in re.finditer(feature.hint, source)
        if kind_before(match.end()) in kinds.split()
    }
