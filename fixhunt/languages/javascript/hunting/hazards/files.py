"""Other files: an import with an effect, a cycle, and a reader of the program's exports."""

from dataclasses import replace
from pathlib import PurePosixPath

from fixhunt.languages.javascript.hunting import stand_ins
from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite, NoFixSiteError
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import is_statement
from fixhunt.languages.nodes import before
from fixhunt.languages.program_files import ProgramFiles


def import_with_an_effect(fix_site: JavaScriptFixSite, files: ProgramFiles) -> ProgramFiles:
    """Every imported file says when it is loaded, and one more is imported only for that."""
    imported = [
        each for each in files.companions if each.file != files.entry and each.file not in stand_ins.FILES
    ]
    for each in imported:
        files = files.adding(each.file, f'console.log("{each.file}");\n{each.text}')
    if imported and fix_site.chance(0.4):
        return files
    statement = fix_site.pick([node for node in fix_site.tree.root.named_children if is_statement(node)])
    source = fix_site.tree.edited([before(statement, f"{fix_site.pick(listed('imports for an effect'))}\n")])
    return replace(files, source=source).adding(
        f"effect{_suffix(files)}", 'console.log("effect");\nexport {};\n'
    )


def cycle(fix_site: JavaScriptFixSite, files: ProgramFiles) -> ProgramFiles:
    """Another file sees one of the program's variables before the program has run."""
    name = fix_site.variable()
    edits = [fix_site.on_top('import "./cycle.js";'), fix_site.at_the_end(f"export {{ {name} }};")]
    reader = f'import {{ {name} }} from "{_specifier(files)}";\nconsole.log(typeof {name});\n'
    return replace(files, source=fix_site.tree.edited(edits)).adding(f"cycle{_suffix(files)}", reader)


def exports_read_elsewhere(fix_site: JavaScriptFixSite, files: ProgramFiles) -> ProgramFiles:
    """Through a re-export, so that the linter would have to follow two files to see the use."""
    if files.entry != files.file:
        raise NoFixSiteError
    if b"export" not in fix_site.tree.source or fix_site.chance(0.5):
        line = fill(fix_site.pick(listed("exports")), fix_site.variable())
        files = replace(files, source=fix_site.tree.edited([fix_site.at_the_end(line)]))
    files = files.adding(f"index{_suffix(files)}", f'export * from "{_specifier(files)}";\n')
    return files.adding(f"main{_suffix(files)}", f"{fix_site.pick(listed('readers of exports'))}\n")


def _suffix(files: ProgramFiles) -> str:
    return ".ts" if files.file.endswith((".ts", ".tsx")) else ".js"


def _specifier(files: ProgramFiles) -> str:
    return f"./{PurePosixPath(files.file).stem}.js"
