"""Editing a file of any syntax, whatever its encoding mark and line endings."""

from fixhunt.adopting.editing.additions import Additions, UneditableError
from fixhunt.adopting.editing.script_files import edit_json, edit_script, new_settings
from fixhunt.adopting.editing.yaml_files import edit_yaml
from fixhunt.linters.adopt_spec import ConfigurationSpec

_BOM = "\ufeff"


def edited(content: bytes, kind: ConfigurationSpec, additions: Additions) -> bytes:
    """The file with the additions. Raises UneditableError."""
    if not (additions.values or additions.lists):
        return content
    try:
        text = content.decode()
    except UnicodeDecodeError:
        raise UneditableError("it is not UTF-8") from None
    mark = _BOM if text.startswith(_BOM) else ""
    text = text.removeprefix(_BOM)
    has_only_crlf = 0 < text.count("\r\n") == text.count("\n")
    if has_only_crlf:
        text = _edited(text.replace("\r\n", "\n"), kind, additions).replace("\n", "\r\n")
    else:
        text = _edited(text, kind, additions)
    return (mark + text).encode()


def lines_for(kind: ConfigurationSpec, additions: Additions) -> str:
    """The additions by themselves, for a person to merge into such a file."""
    if kind.syntax in ("script", "none"):
        return new_settings(additions.values) + ("," if kind.is_list else "")
    return _edited("{}" if kind.syntax == "json" else "", kind, additions).strip()


def _edited(text: str, kind: ConfigurationSpec, additions: Additions) -> str:
    if kind.syntax == "none":
        raise UneditableError("another program makes the linter's configuration from it")
    if kind.syntax == "toml":
        # Imported here so that a scan, which only counts what could be adopted, rarely waits for it.
        from fixhunt.adopting.editing.toml_files import edit_toml

        return edit_toml(text, additions)
    if additions.lists:
        raise UneditableError("lists of rules are only edited in TOML")
    if kind.syntax == "script":
        return edit_script(text, additions.values, is_list=kind.is_list, wrappers=kind.wrappers)
    return edit_json(text, additions.values) if kind.syntax == "json" else edit_yaml(text, additions.values)
