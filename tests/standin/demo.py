"""The App's whole path on the example project: what script/demo runs."""

import sys
import tempfile
from pathlib import Path

from rich.console import Console, Group
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from tests.standin.github import GitHub
from tests.standin.repository import example_files
from tests.standin.service import RunningApp

EXPECTED = ("failure", ["shop/checkout.py"])  # of both check runs
# A refactoring with a slip that no test notices: an order of exactly 3000 cents now pays for shipping.
BEFORE = b"    if FREE_SHIPPING_FROM <= subtotal:\n        return 0\n    else:\n        return SHIPPING\n"
AFTER = b"    return 0 if subtotal > FREE_SHIPPING_FROM else SHIPPING\n"
SCAN_SECONDS = 600  # the first scan may have to install ruff


def main():
    console = Console(highlight=False, markup=False)
    console.width = min(console.width, 110)
    console.print(
        "The real `fixhunt serve`, beside a local stand-in for GitHub. Nothing is sent to github.com."
    )
    try:
        with tempfile.TemporaryDirectory(prefix="fixhunt-demo-") as folder:
            _tour(console, Path(folder))
    except (TimeoutError, ChildProcessError) as error:
        sys.exit(f"No check run came. {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    console.print("Next, on your own project: script/fixhunt scan --dir PATH")


def _tour(console, folder):
    files = example_files()
    settings = {name: content for name, content in files.items() if not name.endswith(".py")}
    with GitHub(folder / "github") as github, RunningApp(folder / "app", github.environment) as app:
        repository = github.create_repository(settings, "example/shop")
        console.print(f"  The stand-in is at {github.url}, and the App at {app.url}.", style="dim")

        def ask(pull, about, comment):
            console.print(f"\n  Pull request #{pull.number} of {repository.full_name} {about}.", style="dim")
            console.print(f"  A maintainer comments: {comment}", style="dim")
            app.deliver(
                github.delivery(github.comment_payload(repository, pull.number, comment))
            ).raise_for_status()
            with console.status("Waiting for the check run"):
                run = app.completed_check_run(repository, SCAN_SECONDS, head_sha=pull.head_sha)
            _show(console, run)
            if (run.conclusion, [note["path"] for note in run.annotations]) != EXPECTED:
                sys.exit("This is not the expected check run, which has one finding, in shop/checkout.py.")

        first = repository.open_pull_request(files)
        ask(first, "adds examples/shop", "/fixhunt scan")
        console.print(
            "The check fails, as it should: ruff labels every fix here safe, and one of them is not."
        )
        repository.merge(first)
        tidied = {"shop/checkout.py": files["shop/checkout.py"].replace(BEFORE, AFTER)}
        ask(repository.open_pull_request(tidied), "claims only to tidy shipping()", "/fixhunt verify")
        console.print("This check fails too: the tests still pass, but one order now costs more.")


def _show(console, run):
    colour = {"success": "green", "failure": "red"}.get(run.conclusion, "yellow")
    console.print(f"  The check run went: {' → '.join(run.statuses)}.\n", style="dim")
    report = Markdown(f"{run.output['summary']}\n{run.output.get('text', '')}", code_theme="ansi_dark")
    title = Text(f"{run.fields['name']}: {run.conclusion}", f"bold {colour}")
    body = Group(Text(run.output["title"], "bold"), report)
    console.print(Panel(body, title=title, title_align="left", border_style=colour))
    for note in run.annotations:
        title = Text(
            f"Annotation ({note['annotation_level']}): {note['path']}:{note['start_line']}", "bold red"
        )
        body = Group(Text(note["title"], "bold"), Text(note["message"]))
        console.print(Panel(body, title=title, title_align="left", border_style="red"))


if __name__ == "__main__":
    main()
