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
        return ToolSpec.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise FixhuntError(f"Cannot read the tool spec {file}: {error}") from error
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg']}" for e in error.errors()]
        raise FixhuntError(f"Bad tool spec {file}: {'; '.join(faults[:5])}.") from error


def load_specs(settings: Settings, tool_file: Path | None = None) -> dict[str, ToolSpec]:
    """The shipped specs, then FIXHUNT_TOOLS, then --tool-file: a later one replaces an earlier one."""
    files = sorted(SHIPPED.glob("*.json"))
    if settings.tools:
        if not settings.tools.is_dir():
            raise FixhuntError(f"FIXHUNT_TOOLS names {settings.tools}, which is not a folder.")
        files += sorted(settings.tools.glob("*.json"))
    if tool_file:
        files.append(tool_file)
    return {spec.id: spec for spec in map(load_spec, files)}


def spec_named(specs: dict[str, ToolSpec], name: str) -> ToolSpec:
    if spec := specs.get(name.strip().lower()):
        return spec
    nearest = get_close_matches(name.lower(), specs, n=1)
    hint = f"Did you mean {nearest[0]}? " if nearest else ""
    raise FixhuntError(f"There is no tool named {name}.", f"{hint}The tools are: {', '.join(specs)}.")
