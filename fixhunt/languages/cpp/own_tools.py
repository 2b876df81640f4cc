"""The formatter that a C or C++ project uses. Its build needs no check, since the tests' command builds."""

from fixhunt.languages.own_tools import Formatter, OwnTools, ToolPackage
from fixhunt.project import Project

_CLANG_FORMAT = Formatter(
    command="clang-format -i --style=file",
    package=ToolPackage(
        "pypi", "clang-format", "clang-format", "23.1.8", ("mirrors-clang-format",), needs_python=True
    ),
    extensions=(".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp"),
)


def _formatters(project: Project) -> list[Formatter]:
    return [_CLANG_FORMAT] if project.find(".clang-format", "_clang-format", upwards=True) else []


OWN_TOOLS = OwnTools(formatters=_formatters)
