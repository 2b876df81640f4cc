"""Finding and loading tool specs."""

from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from fixhunt.errors import FixhuntError
from fixhunt.linters.spec import ToolSpec
from fixhunt.settings import Settings

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the specs inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "tools" if (_PACKAGE / "tools").is_dir() else _PACKAGE.parent / "tools"


def load_spec(file: Path) -> ToolSpec:
    try:
        return ToolSpec.model_validate_json(file.read_text(encoding="utf-8-sig"), context=file.parent)
    except (OSError, UnicodeError) as error:
        raise FixhuntError(f"Cannot read the tool spec {file}: {error}") from error
    except ValidationError as error:
        faults = [f"{_field(e['loc'])}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors()]
        raise FixhuntError(f"Bad tool spec {file}: {'; '.join(faults[:5])}.") from error


def _field(location: tuple[int | str, ...]) -> str:
    """Without the names that pydantic gives to the branches of a union."""
    parts = (str(part) for part in location if part not in ("<text>", "<object>", "str", "list[str]"))
    return ".".join(parts) or "the file"


def load_specs(settings: Settings, tool_file: Path | None = None) -> dict[str, ToolSpec]:
    """All specs, by priority. For one id, --tool-file wins over FIXHUNT_TOOLS, and that over the shipped."""
    files = sorted(SHIPPED.glob("*.json"))
    if settings.tools:
        if not settings.tools.is_dir():
            raise FixhuntError(f"FIXHUNT_TOOLS names {settings.tools}, which is not a folder.")
        files += sorted(settings.tools.glob("*.json"))
    if tool_file:
        files.append(tool_file)
    specs = {spec.id: spec for spec in map(load_spec, files)}
    return dict(sorted(specs.items(), key=lambda item: -item[1].priority))


def spec_named(specs: dict[str, ToolSpec], name: str) -> ToolSpec:
    if spec := specs.get(name.strip().lower()):
        return spec
    nearest = get_close_matches(name.lower(), specs, n=1)
    hint = f"Did you mean {nearest[0]}? " if nearest else ""
    raise FixhuntError(f"There is no tool named {name}.", f"{hint}The tools are: {', '.join(specs)}.")
