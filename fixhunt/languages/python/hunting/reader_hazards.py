"""Hazards in who else sees the code: other files, and the standard library where it reads code."""

import ast
from random import Random

from fixhunt.languages.dialect import Mutant
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.python.evidence.modules import bound_names
from fixhunt.languages.python.hunting.fix_site import PythonFixSite
from fixhunt.languages.python.hunting.source import FUNCTIONS, PythonProgram

ANOTHER_FILE = "another file"

# $ is a function or a class. Each prints what a program would act on, and not how a type is spelled.
_READERS_OF_ANNOTATIONS = [
    "print(list(typing.get_type_hints($)))",
    "print([field.name for field in dataclasses.fields(dataclasses.dataclass($))])",
    "functools.singledispatch(print).register($)",
]
_READERS_OF_DOCSTRINGS = [
    'print(argparse.ArgumentParser("tool", description=$.__doc__).format_help())',
    "doctest.run_docstring_examples($, {})",
]
_DOCTESTS = [">>> print('a')\na", ">>> print(' a ')\n a ", ">>> print('\\\\n'.join('ab'))\na\nb"]


def read_by_code(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    around = [node for each in fix_site.statements for node in (each, *source.ancestors(each))]
    definitions = [node for node in source.tree.body if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
    node = rng.choice([each for each in definitions if each in around] or definitions)
    has_docstring, text = ast.get_docstring(node) is not None, source.text
    reader = rng.choice(_READERS_OF_DOCSTRINGS if has_docstring else _READERS_OF_ANNOTATIONS)
    if "doctest" in reader:
        margin, end = source.margin(node.body[0]), source.spans.end(node.body[0]) - 3
        example = "".join(f"{margin}{line}\n" for line in rng.choice(_DOCTESTS).split("\n"))
        text = source.edited([(end, end, f"\n\n{example}{margin}")])
    line = reader.replace("$", node.name)
    return fix_site.needing(f"{text.rstrip()}\n{line}\n", line)


def new_docstring(fix_site: PythonFixSite) -> str:
    """Text is a docstring only as a plain literal that comes first, and a fix can make it one."""
    source, rng = fix_site.source, fix_site.rng
    reader = _READERS_OF_DOCSTRINGS[0]
    if rng.random() < 0.5:
        code = source.code(rng.choice(fix_site.sites))
        lines = f"def command():\n    {code}\n{reader.replace('$', 'command')}"
        return fix_site.needing(f"{source.text.rstrip()}\n{lines}\n", lines)
    owners = [node for node in source.tree.body if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
    firsts = {owner.body[0]: reader.replace("$", owner.name) for owner in owners}
    firsts[source.tree.body[0]] = reader.replace("$.", "")
    statement = rng.choice([each for each in fix_site.statements if each in firsts])
    text = source.edited([source.after(statement, '"text"')])
    return f"{text.rstrip()}\nimport argparse\n{firsts[statement]}\n"


def with_other_files(files: ProgramFiles, fixed: str, rng: Random, count: int) -> list[Mutant]:
    """Programs whose fixed file is imported, imports a module that does something, or is a stub."""
    source = PythonProgram.of(files.source)
    if not source or files.companions or files.is_named:
        return []
    statements = PythonFixSite(source, fixed, rng).statements
    on_top = [
        each for each in statements if each in source.tree.body and "__future__" not in source.code(each)
    ]
    names = [name for each in on_top for name in bound_names(each) if name[0] not in "_*"]
    imports = [each for each in source.statements if isinstance(each, ast.Import | ast.ImportFrom)]
    made = [files.adding("main.py", f"from program import {name}\n") for name in names]
    made += [files.adding("main.py", 'from program import *\nprint("imported")\n')] * bool(names)
    made += _with_own_modules(files, source, imports) if set(imports) & set(statements) else []
    programs = [Mutant(each.text(), ANOTHER_FILE) for each in made]
    programs.append(Mutant(files.named("program.pyi").text(), "stub file"))
    return rng.sample(programs, min(count, len(programs)))


def _with_own_modules(
    files: ProgramFiles, source: PythonProgram, imports: list[ast.Import | ast.ImportFrom]
) -> list[ProgramFiles]:
    """The imported modules become the program's own. They print when imported, or import it in turn."""
    modules, edits = [], []
    for node in imports:
        if (
            isinstance(node, ast.ImportFrom)
            and (node.module or "").isidentifier()
            and node.module != "__future__"
        ):
            modules.append(node.module)
            edits.append((*source.span(node), source.code(node).replace("from ", "from own_", 1)))
        elif isinstance(node, ast.Import) and all(each.name.isidentifier() for each in node.names):
            modules += [each.name for each in node.names]
            aliases = ", ".join(f"own_{each.name} as {each.asname or each.name}" for each in node.names)
            edits.append((*source.span(node), f"import {aliases}"))
    printing = cycling = ProgramFiles(files.file, source.edited(edits))
    for module in modules:
        printing = printing.adding(f"own_{module}.py", f'from {module} import *\nprint("{module}")\n')
        taken = f"from program import {modules[0]}\n" if module != modules[0] else ""
        cycling = cycling.adding(f"own_{module}.py", f"from {module} import *\n{taken}")
    return [printing, cycling.adding("main.py", "import program\n")] if modules else []
