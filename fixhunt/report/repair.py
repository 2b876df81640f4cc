"""A repair's result, for a terminal and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

from rich.console import Console
from rich.text import Text

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.repair import Behavior, RepairOutcome, RepairProof, RepairResult
from fixhunt.report.document import (
    Document,
    observation_document,
    problem_keys,
    spend_document,
    tool_document,
)
from fixhunt.report.phrases import counted
from fixhunt.report.text import output_lines, plain, problem_block, quoted_output

_DETAIL_LINES = 15
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_HEADLINES = {
    RepairOutcome.NOT_REPRODUCED: "Not reproduced: no test failed with this error.",
    RepairOutcome.GAVE_UP: "Gave up: the error is reproduced, but no fix held. --json has the test's patch.",
}


def repair_document(result: RepairResult) -> Document:
    proof = result.proof
    behavior = proof.behavior if proof else Behavior()
    document: Document = {
        "outcome": result.outcome,
        "attempts": result.attempts,
        "patch": result.patch,
        "test": result.test,
        "test_patch": result.test_patch,
        "title": result.title,
        "explanation": result.explanation,
        "before": observation_document(proof.before) if proof else None,
        "after": observation_document(proof.after) if proof else None,
        "other_tests": proof.other_tests if proof else None,
        "tool": tool_document(proof.linter) if proof and proof.linter else None,
        "results": [asdict(each) for each in behavior.results],
        "side_effects": [asdict(each) for each in behavior.side_effects],
        "compared": behavior.compared,
        "test_was_corrected": bool(proof and proof.test_was_corrected),
        "rejections": [asdict(rejection) for rejection in result.rejections],
        "command": result.command,
        "setup": result.setup,
        "runs": result.runs,
        "seconds": round(result.seconds, 3),
        "notes": result.notes,
        "spend": spend_document(result.spend),
        "problem": None,
    }
    return document | problem_keys(result.problem) if result.problem else document


def patch_text(patch: str) -> Text:
    return Text("\n").join(plain(line, _DIFF_STYLES.get(line[:1], "")) for line in output_lines(patch))


def print_repair(console: Console, result: RepairResult) -> None:
    for line in _lines(result):
        console.print(line, soft_wrap=True)


def _lines(result: RepairResult) -> Iterator[Text]:
    if result.problem:
        yield problem_block(result.problem)
    elif result.proof:
        yield plain("Fixed. ", "bold green") + plain(result.title)
        if result.explanation:
            yield plain("The model says: ", "dim") + plain(result.explanation)
        yield from (plain(f"  {claim}") for claim in _claims(result.proof, result.test))
        yield from _behavior_lines(result.proof.behavior)
    elif result.outcome:
        yield plain(_HEADLINES[result.outcome], "bold red")
        for last in result.rejections[-1:]:
            yield plain(f"The last try: {last.reason}")
            yield from quoted_output(last.detail, _DETAIL_LINES)
    said = result.problem.detail if result.problem else ""
    yield from (plain("Note: ", "yellow") + plain(note) for note in result.notes if note not in said)
    if result.runs:
        usage = result.spend.total
        price = "" if usage.unpriced else f" (${usage.dollars:.2f})"
        calls = counted(usage.calls, "model call")
        yield plain(f"{counted(result.runs, 'run')}, {calls}{price}, {result.seconds:.0f} s", "dim")


def comparison(behavior: Behavior) -> str:
    """One sentence on how far side effects were looked for."""
    if behavior.side_effects:
        return "The fix changes more than the crash."
    if Evidence.CALLS in behavior.compared:
        return "Generated calls that worked without the fix give the same with it."
    if behavior.compared:
        return "Under the tests, the changed code gives the same values as before. No generated call ran it."
    return "Only the tests could look for side effects."


def results_text(behavior: Behavior) -> str:
    """The call that crashed and its variations, each with what it gives."""
    return "\n".join(
        f"{'variation: ' if each.is_variation else ''}{each.call}\n    {each.result}"
        for each in behavior.results
    )


def _behavior_lines(behavior: Behavior) -> Iterator[Text]:
    yield plain(f"  {comparison(behavior)}", "yellow" if behavior.side_effects else "")
    for each in behavior.results:
        if not each.is_variation:
            yield plain("The call that crashed: ", "dim") + plain(f"{each.call} {each.result}")
    for effect in behavior.side_effects:
        yield plain("Side effect: ", "bold yellow") + plain(effect.effect)
        parts = {"To see it": effect.command, "Without the fix": effect.before, "With the fix": effect.after}
        for heading, text in parts.items() if effect.command else ():
            yield plain(f"  {heading}:", "dim")
            yield from quoted_output(text, 4 * _DETAIL_LINES)


def _claims(proof: RepairProof, test: str | None) -> Iterator[str]:
    yield f"{test} fails with this error without the fix, and passes with it."
    if proof.test_was_corrected:
        yield "The model corrected that test after it saw what its fix gives."
    if proof.other_tests is None:
        yield "The command names no tests. It passed before, and still does."
    else:
        yield f"{counted(proof.other_tests, 'other test')} passed before and after."
    if proof.linter:
        yield f"{proof.linter.id} {proof.linter.version} has nothing new to say."
    else:
        yield "The project configures no linter, so none ran."
