"""Fills the prompts, which are templates in the `prompts` folder of the package that asks."""

import re
from functools import cache

import jinja2

from fixhunt.llm.secrets import without_secrets


def render_prompt(package: str, name: str, /, **values: object) -> str:
    prompt = _templates(package).get_template(f"{name}.md").render(values).strip()
    return prompt.encode(errors="replace").decode()  # a program's output need not be UTF-8


def fenced(text: str, limit: int) -> str:
    """Untrusted text in a block that it cannot close. Past `limit` characters, it loses its middle."""
    if len(text) > limit:
        text = without_secrets(text)  # now, since half of one would not be known
        text = f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return "\n".join([fence, text.rstrip("\n"), fence])


@cache
def _templates(package: str) -> jinja2.Environment:
    loader = jinja2.PackageLoader(package, "prompts")
    templates = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
    templates.filters["fenced"] = fenced
    return templates
