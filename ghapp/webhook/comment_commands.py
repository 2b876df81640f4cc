"""Finds the `/fixhunt` command in a comment."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any

import click
from markdown_it import MarkdownIt

from jobs.commands.request import ApplyCommand, Command, FixCommand, HuntCommand, RiskCommand, UsageCommand
from jobs.scans.target import AdoptCommand, ScanCommand, VerifyCommand

PREFIX = "/fixhunt"

_RULE = re.compile(r"[\w@][\w@/.-]{0,199}", re.ASCII)
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_UNSAFE = click.Option(["--unsafe"], is_flag=True)
_RULES = click.Option(["--rules"], multiple=True)
_HELP = click.Option(["--help", "-h"], is_flag=True)


def _rule_names(values: tuple[str, ...]) -> tuple[str, ...] | None:
    names = [rule for value in values for rule in value.strip(_QUOTES).split(",") if rule]
    if values and not (names and all(map(_RULE.fullmatch, names))):
        raise click.UsageError("`--rules` takes the names of rules, with commas between them.")
    return tuple(dict.fromkeys(names)) or None


def _scan(rules: tuple[str, ...], unsafe: bool, everywhere: bool) -> Command:
    return ScanCommand(rules=_rule_names(rules), unsafe=unsafe, everywhere=everywhere)


def _adopt(rules: tuple[str, ...], unsafe: bool) -> Command:
    return AdoptCommand(rules=_rule_names(rules), unsafe=unsafe)


def _hunt(words: tuple[str, ...], rule: tuple[str, ...], unsafe: bool) -> Command:
    names = [name.strip(_QUOTES) for name in (*words, *rule)]
    if len(names) != 1 or not _RULE.fullmatch(names[0]):
        raise click.UsageError("`hunt` takes the name of one rule, as the linter writes it.")
    return HuntCommand(rule=names[0], unsafe=unsafe)


_COMMANDS: dict[str, tuple[Callable[..., Command], list[click.Parameter]]] = {
    "scan": (_scan, [_RULES, _UNSAFE, click.Option(["--all", "everywhere"], is_flag=True)]),
    "verify": (VerifyCommand, []),
    "adopt": (_adopt, [_RULES, _UNSAFE]),
    "apply": (ApplyCommand, [click.Option(["--here"], is_flag=True)]),
    "risk": (RiskCommand, []),
    # `--rule` is how the command line takes it.
    "hunt": (_hunt, [click.Argument(["words"], nargs=-1), click.Option(["--rule"], multiple=True), _UNSAFE]),
    "fix": (FixCommand, []),
}


def parse(words: list[str]) -> Command:
    name = words[0].lower() if words else "help"
    if name in {"help", "--help", "-h"}:
        return UsageCommand()
    if name not in _COMMANDS:
        return UsageCommand(complaint=_unknown(words[0]))
    make, parameters = _COMMANDS[name]
    try:
        flags = _flags(name, parameters, words[1:])
        return UsageCommand() if flags.pop("help") else make(**flags)
    except click.UsageError as error:
        return UsageCommand(
            complaint=error.format_message() if parameters else f"`{name}` takes no arguments."
        )


def _flags(name: str, parameters: list[click.Parameter], words: list[str]) -> dict[str, Any]:
    # "A, B" is one value, but "A, --all" is not.
    arguments = re.sub(r" ?,(?: (?!-))?", ",", " ".join(words)).split()
    command = click.Command(name, params=[*parameters, _HELP], add_help_option=False)
    return command.make_context(name, arguments, token_normalize_func=str.lower).params


def _unknown(word: str) -> str:
    nearest = get_close_matches(word.lower(), [*_COMMANDS, "help"], n=1, cutoff=0.5)
    hint = f" Did you mean `{PREFIX} {nearest[0]}`?" if nearest else ""
    return f"There is no command `{word[:100].replace('`', '')}`.{hint}"


MAX_COMMENT_CHARACTERS = 65_536  # GitHub's own limit
MAX_COMMAND_CHARACTERS = 4000

_MARKDOWN = MarkdownIt("commonmark")
_HTML_QUOTE = re.compile(r"<(/?)(?:blockquote|code|pre)[\s>]", re.IGNORECASE)


def find_command(comment: str) -> Command | None:
    """The first line that starts with the prefix, outside quotes, lists and code."""
    if PREFIX not in comment.lower() or len(comment) > MAX_COMMENT_CHARACTERS:
        return None
    for line in _own_lines(comment.removeprefix("\ufeff")):
        # Phones turn two hyphens into a dash.
        words = re.sub("[\u2013\u2014]", "--", line).split()
        if words and words[0].lower() == PREFIX:
            if len(line) > MAX_COMMAND_CHARACTERS:
                return UsageCommand(
                    complaint=f"A command may have {MAX_COMMAND_CHARACTERS:,} characters at most."
                )
            return parse(words[1:])
    return None


def _own_lines(comment: str) -> Iterator[str]:
    quoted = 0  # how deep inside a quote or code that is written in HTML
    for block in _MARKDOWN.parse(comment):
        if block.type == "html_block":
            for closes in _HTML_QUOTE.findall(block.content):
                quoted = max(quoted - 1, 0) if closes else quoted + 1
        elif block.type == "inline" and block.level == 1 and not quoted:
            line = ""
            for token in block.children or []:
                if token.type in {"softbreak", "hardbreak"}:
                    yield line
                    line = ""
                elif token.type == "text" or (token.type == "code_inline" and line.strip()):
                    line += token.content
                elif token.type in {"code_inline", "html_inline", "s_open"} and not line.strip():
                    line = "`"  # what starts as code or HTML only talks about a command
            yield line
