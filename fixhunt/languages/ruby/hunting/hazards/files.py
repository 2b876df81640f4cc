"""Hazards that take a second file."""

from fixhunt.languages.nodes import code, field, is_field, replace, text
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.ruby.hunting.fix_site import RubyFixSite


def required_for_its_effect(site: RubyFixSite, files: ProgramFiles) -> str:
    """A file that the changed statement requires is the program's own, and prints when it is loaded."""
    calls = [
        node for node in site.nodes if node.type == "call" and field(node, "method").startswith("require")
    ]
    call = site.rng.choice(calls)
    name = text(code(call.child_by_field_name("arguments"))[0]).strip("'\"").rpartition("/")[2]
    if not name.removesuffix(".rb").isidentifier() or name.startswith("program"):
        raise IndexError
    source = site.with_edits(replace(call, f'{field(call, "method")} "./{name}"'))
    return files.adding(f"{name.removesuffix('.rb')}.rb", 'puts "loaded"\n').text(source)


def read_by_another_file(site: RubyFixSite, files: ProgramFiles) -> str:
    """Another file requires the program, and reads a constant or variable that it sets."""
    kinds = ("constant", "global_variable", "instance_variable")
    names = [text(node) for node in site.nodes if node.type in kinds and is_field(node, "left", "assignment")]
    name = site.rng.choice(names)
    main = f'require_relative "{files.file}"\np {name}, {name}.frozen?\n'
    return files.adding("main.rb", main).text()
