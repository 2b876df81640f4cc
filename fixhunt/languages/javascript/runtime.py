"""Finding what a patch uses that the oldest Node.js that the project supports lacks."""

import re
from bisect import bisect

from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.syntax import grammar_for
from fixhunt.languages.runtimes import Feature, OldestRuntime, Use, Version, line_starts
from fixhunt.project import Project

# Each feature, with the type of the node in which its hint must end, or that of its parent and its own.
_SYNTAX = {
    Feature("`let` or `const`", (4,), rb"\b(?:let|const)\b"): "let const",
    Feature("an arrow function", (4,), rb"=>"): "=>",
    Feature("a template literal", (4,), rb"`"): "`",
    Feature("a class", (4,), rb"class\b"): "class",
    Feature("`for…of`", (4,), rb"of\b"): "of",
    Feature("a shorthand property", (4,), rb"\w(?=\s*[,}])"): "shorthand_property_identifier",
    Feature("a shorthand method", (4,), rb"\w(?=\s*\()"): "method_definition>property_identifier",
    Feature("a computed key", (4,), rb"\["): "computed_property_name>[",
    Feature("a default parameter", (6,), rb"="): "assignment_pattern>=",
    Feature("spread or rest syntax", (6,), rb"\.\.\."): "...",
    Feature("destructuring", (6,), rb"\b(?:var|let|const)\s*[\[{]"): "[ {",
    Feature("the `u` flag of a regular expression", (6,), rb"/[a-z]*u"): "regex_flags",
    Feature("the `**` operator", (7,), rb"\*\*"): "** **=",
    Feature("`async`", (7, 6), rb"\basync\b"): "async",
    Feature("object spread", (8, 3), rb"\{\s*\.\.\."): "...",
    Feature("`catch` without a binding", (10,), rb"\bcatch\s*\{"): "{",
    Feature("the `s` flag of a regular expression", (8, 10), rb"/[a-z]*s"): "regex_flags",
    Feature("a named group", (10,), rb"\(\?<\w"): "regex_pattern",
    Feature("a BigInt literal", (10, 4), rb"[\da-fA-F]n\b"): "number",
    Feature("a class field", (12,), rb"="): "field_definition>=",
    Feature("a private member", (12,), rb"#\w"): "private_property_identifier",
    Feature("a numeric separator", (12, 5), rb"\b\d\w*_"): "number",
    Feature("optional chaining", (14,), rb"\?\."): "?. optional_chain",
    Feature("the `??` operator", (14,), rb"\?\?"): "??",
    Feature("logical assignment", (15,), rb"(?:\?\?|&&|\|\|)="): "??= &&= ||=",
    Feature("a static block", (16, 11), rb"static(?=\s*\{)"): "class_static_block>static",
    Feature("the `v` flag of a regular expression", (20,), rb"/[a-z]*v"): "regex_flags",
}
_METHODS = {
    (4,): "Object.assign Number.parseInt Number.parseFloat .startsWith .endsWith .repeat .find .findIndex "
    "Array.from Math.trunc Math.sign Math.hypot Math.log2 Math.log10 .codePointAt String.fromCodePoint",
    (6,): ".includes Reflect.apply Buffer.from Buffer.alloc",
    (7,): "Object.entries Object.values",
    (8,): ".padStart .padEnd",
    (10,): ".trimStart .trimEnd",
    (11,): ".flat .flatMap",
    (12,): "Object.fromEntries .matchAll",
    (15,): ".replaceAll",
    (16, 6): ".at",
    (16, 9): "Object.hasOwn",
    (18,): ".findLast .findLastIndex",
    (20,): ".toSorted .toReversed .toSpliced",
    (21,): "Object.groupBy Map.groupBy",
    (22,): "Array.fromAsync Promise.withResolvers",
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

    def kinds_before(offset: int) -> set[str]:
        node = root.descendant_for_byte_range(offset - 1, offset)
        return {node.type, f"{node.parent.type}>{node.type}"} if node and node.parent else set()

    # A compiler rewrites the syntax of TypeScript and JSX for its target, but supplies no missing method.
    features = _LIBRARY | (_SYNTAX if file.endswith("js") else {})
    starts = line_starts(source)
    return {
        (feature, bisect(starts, match.end() - 1))
        for feature, kinds in features.items()
        for match in re.finditer(feature.hint, source)
        if not kinds_before(match.end()).isdisjoint(kinds.split())
    }
