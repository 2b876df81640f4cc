"""Telling test code from product code by its path."""

import re

_TEST_PATH = re.compile(
    r"(?i)(?:^|/)(?:tests?|testing|__tests__|specs?|e2e)/"
    r"|(?:^|/)(?:tests?(?:[_-][^/]*)?|conftest|[^/]*[._-](?:tests?|spec|unittest))\.\w+$"
)


def is_test_file(path: str) -> bool:
    return _TEST_PATH.search(path) is not None
