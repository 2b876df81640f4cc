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

COMMENT = "/fixhunt scan"
EXPECTED = ("failure", ["shop/checkout.py"])
SCAN_SECONDS = 600  # the first scan may have to install ruff


def main():
    console = Console(highlight=False, markup=False)
    console.width = min(console.width, 110)
    console.print(
        "The real `fixhunt serve`, beside a local stand-in for GitHub. Nothing is sent to github.com."
    )
    try:
        with tempfile.TemporaryDirectory(prefix="fixhunt-demo-") as folder:
            run = _scan_example(console, Path(folder))
    except (TimeoutError, ChildProcessError) as error:
        sys.exit(f"No check run came. {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    _show(console, run)
    if (run.conclusion, [note["path"] for note in run.annotations]) != EXPECTED:
        sys.exit("This is not the expected check run, which has one finding, in shop/checkout.py.")
    console.print("The check fails, as it should: ruff labels every fix here safe, and one of them is not.")
    console.print("Next, on your own project: script/fixhunt scan --dir PATH")


def _scan_example(console, folder):
    files = example_files()
    settings = {name: content for name, content in files.items() if not name.endswith(".py")}
    with GitHub(folder / "github") as github, RunningApp(folder / "app", github.environment) as app:
        repository = github.create_repository(settings, "example/shop")
        pull = repository.open_pull_request(files)
        console.print(f"  The stand-in is at {github.url}, and the App at {app.url}.", style="dim")
        console.print(
            f"  Pull request #{pull.number} of {repository.full_name} adds examples/shop.", style="dim"
        )
        console.print(f"  A maintainer comments: {COMMENT}", style="dim")
        app.deliver(
            github.delivery(github.comment_payload(repository, pull.number, COMMENT))
        ).raise_for_status()
        with console.status("Waiting for the check run"):
            return app.completed_check_run(repository, SCAN_SECONDS)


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
