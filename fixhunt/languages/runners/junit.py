"""Reading JUnit XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from fixhunt.domain.observation import Outcome


def read(documents: bytes) -> Iterator[tuple[str, Outcome]]:
    """Takes several documents in a row, and passes over XML of any other kind."""
    for document in re.split(rb"(?=<\?xml )", documents):
        try:
            root = ElementTree.fromstring(document)
        except (ParseError, ValueError, LookupError):
            continue
        for suite in root.iter() if root.tag in ("testsuite", "testsuites") else ():
            for case in suite.iterfind("testcase"):
                test = _node_id(case) if suite.get("name") == "pytest" or _is_python(case) else _id(case)
                # Each failing subtest counts, so that one which fails already hides no other.
                yield from [(test, _outcome(case))] * max(len(case.findall("failure")), 1)


def _outcome(case: Element) -> Outcome:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return Outcome.FAILED
    return (
        Outcome.SKIPPED
        if "skipped" in tags or case.get("status") in ("notrun", "disabled")
        else Outcome.PASSED
    )


def _id(case: Element) -> str:
    return "::".join(filter(None, [case.get("classname"), case.get("name")]))


def _is_python(case: Element) -> bool:
    return case.get("file", "").endswith(".py")


def _node_id(case: Element) -> str:
    """The id as pytest prints it, from the dotted form that it writes."""
    dotted, name, file = case.get("classname", ""), case.get("name", ""), case.get("file", "")
    if not dotted:
        return file or name  # a file that could not be collected
    module = file.removesuffix(".py").replace("/", ".")
    if not (file and f"{dotted}.".startswith(f"{module}.")):
        # An inherited test names its base class's file.
        module = re.sub(r"(\.[A-Z]\w*)+$", "", dotted)
        file = module.replace(".", "/") + ".py"
    return "::".join([file, *dotted.removeprefix(module).split(".")[1:], name])
