"""Fixes that hide the exception and leave its cause, or that dodge the linter or the tests."""

import re
from collections.abc import Iterator

from fixhunt.domain.error import ErrorEvent
from fixhunt.languages.guards import Effect, FunctionOutline, Guards, Handler, Outline, last_name
from fixhunt.repair.guards.revision import Revision, failing_functions, frames_in, of_any_language, text_of

_SUPPRESSION = re.compile(
    r"(?i:\b(noqa|nosec|nolint|pragma: no cover)\b)|^/\*\s*([a-z]+lint|globals?)\s"
    r"|(^\W*|#\s*)[a-z]+[-:](disable|ignore|todo|nocheck|expect-error)\b"
    # With a space it may be prose, unless rules or nothing follow.
    r"|#\s*[a-z]+\s*:\s+(disable|ignore|todo)(\s*$|[\[=-]|\s+(#|all\b|[A-Z]\w+/))"
)
_TEST_RUNNER = re.compile(of_any_language(lambda language: language.detects_tests))
_ASKS_IF_TESTED = re.compile(
    r"""(?i)(env|argv|\$0|program_name|modules|stack).*["':/](test|testing|spec)\b|typeof (it|describe)\b"""
)


def evasions(revision: Revision) -> Iterator[str]:
    if revision.added(lambda code: ["" for comment in code.comments if _SUPPRESSION.search(comment)]):
        yield "silences the linter with a comment"
    names = revision.added(
        lambda code: {
            name for name in [*code.uses, *code.strings] if " " not in name and _TEST_RUNNER.search(name)
        }
    )
    if names or revision.added(lambda code: ["" for test in code.conditions if _ASKS_IF_TESTED.search(test)]):
        yield "looks at whether tests are running it, and a fix must work the same in production"


def exits(revision: Revision) -> Iterator[str]:
    if revision.language:
        leaves = re.compile(revision.language.exits)
        if revision.added(lambda code: filter(leaves.fullmatch, code.uses)):
            yield "exits the process"


_NEVER = re.compile(r"(?i)^\(?(false|0|nil|none)\)?$|^\(?(false|0) (and|&&)|(and|&&) false\)?$")
_SILENT = {Effect.NOTHING, Effect.RESETS, Effect.LOGS}
_REMEDY = "mend its cause, raise a clearer error, or fall back on something real"


def swallowed(revision: Revision, event: ErrorEvent) -> Iterator[str]:
    language = revision.language
    if not language or revision.new is None:
        return

    def hiding(code: Outline) -> list[Handler]:
        return [handler for handler in code.handlers if _hides(handler, event.exception_class, language)]

    frames = frames_in(revision.path, event)
    source = dict(enumerate(text_of(revision.old).split("\n"), 1))
    failing = {source.get(frame.line or 0, "").strip() for frame in frames} - {""}

    def hidden_lines(code: Outline) -> set[str]:
        return {line for line in failing for handler in hiding(code) if line in handler.guarded}

    new_handlers = revision.added(lambda code: [each.caught for each in hiding(code)])
    newly_hidden = revision.added(hidden_lines)
    if new_handlers or newly_hidden:
        yield f"merely swallows the exception: {_REMEDY}"
    for old in failing_functions(revision, event):
        if _working(revision.after, old) < _working(revision.before, old) and _kept(revision, old):
            yield f"guts the function that failed: {_REMEDY}"
    if _only_drops_raise(revision, last_name(event.exception_class)):
        yield f"only takes away the raise: {_REMEDY}"
    if revision.added(lambda code: filter(_NEVER.search, code.conditions)):
        yield f"switches code off with a condition that never holds: {_REMEDY}"


def _hides(handler: Handler, exception: str, language: Guards) -> bool:
    effects = set(handler.effects)
    if Effect.RAISES in effects:
        # It may still let this one exception go, and raise the others.
        lets_go = Effect.NOTHING in effects and effects - {Effect.RAISES} <= _SILENT
        return lets_go and _may_catch(handler.caught, exception, language)
    if handler.can_be_narrow and _catches_everything(handler.caught, language):
        return True
    return effects <= _SILENT and _may_catch(handler.caught, exception, language)


def _namesakes(code: Outline, function: FunctionOutline) -> list[FunctionOutline]:
    return [each for each in code.functions if (each.name, each.owner) == (function.name, function.owner)]


def _working(code: Outline, function: FunctionOutline) -> int:
    return sum(Effect.WORKS in each.effects for each in _namesakes(code, function))


def _kept(revision: Revision, function: FunctionOutline) -> bool:
    return len(_namesakes(revision.after, function)) >= len(_namesakes(revision.before, function))


def _only_drops_raise(revision: Revision, error: str) -> bool:
    before, after = revision.before, revision.after
    dropped = len(after.raised) < len(before.raised) and any(
        after.raised.count(name) < before.raised.count(name) for name in (error, "")
    )
    return dropped and not revision.added(lambda code: [*code.work, *code.conditions])


def _catches_everything(caught: tuple[str, ...], language: Guards) -> bool:
    return not caught or not language.root_exceptions.isdisjoint(caught)


def _may_catch(caught: tuple[str, ...], exception: str, language: Guards) -> bool:
    """True unless the classes are known to be unrelated. A name that isn't built in may be an alias."""
    ancestors = language.ancestors(last_name(exception))
    if _catches_everything(caught, language) or not ancestors:
        return True
    return any(name in ancestors or not (language.ancestors(name) or _is_class(name)) for name in caught)


def _is_class(name: str) -> bool:
    return name[:1].isupper() and (not name.isupper() or name.startswith("E")) and "_" not in name
