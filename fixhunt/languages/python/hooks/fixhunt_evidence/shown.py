"""How a case prints a value. A witness holds a copy of this code, so it is short and has no annotations."""

# mypy: ignore-errors
import itertools
import re

OWN = ()  # the project's packages


def shown(value, outer=()):
    kind, inner = type(value), (*outer, id(value))
    is_own = str(kind.__module__).split(".")[0] in OWN
    if id(value) in outer or len(outer) > 6:
        return "..."
    if kind.__module__ == "typing" or kind.__name__.endswith(("GenericAlias", "UnionType")):
        return "<type>"
    if isinstance(value, type) and (not outer or value.__module__ != "builtins"):
        return f"<class {value.__name__}>"
    if callable(value) and not is_own:
        return "<function>"
    if hasattr(kind, "__next__") and not hasattr(kind, "read"):
        return f"<iterator {shown(list(itertools.islice(value, 50)), inner)}>"
    if kind.__module__ == "argparse" and hasattr(value, "format_help"):
        return f"<parser {value.format_help()}>"
    if isinstance(value, dict):
        text = "{" + ", ".join(f"{shown(k, inner)}: {shown(v, inner)}" for k, v in dict.items(value)) + "}"
    elif isinstance(value, (list, tuple, set, frozenset)):
        items = [shown(item, inner) for item in value]
        text = "[" + ", ".join(items if isinstance(value, (list, tuple)) else sorted(items)) + "]"
    elif isinstance(value, BaseException) or (is_own and isinstance(value, (str, int, float))):
        text = str(value)
    elif not is_own:
        text = repr(value.getvalue() if kind.__module__ == "_io" and hasattr(kind, "getvalue") else value)
        return re.sub(r" at 0x\w+|/tmp\w{8}\b", "", text)
    else:
        text = ""
    if is_own:  # private names are no part of an object's behavior, though their values are
        slots = [n for c in kind.__mro__ for n, v in vars(c).items() if type(v).__name__[:7] == "member_"]
        fields = {**{n: getattr(value, n, None) for n in slots}, **getattr(value, "__dict__", {})}
        named = [("" if n[0] == "_" else n + "=", v) for n, v in fields.items() if n[:2] != "__"]
        text = " ".join([text, *sorted(name + shown(v, inner) for name, v in named)]).strip()
    return (
        text if kind in (list, dict) else f"({text[1:-1]})" if kind is tuple else f"<{kind.__name__} {text}>"
    )
