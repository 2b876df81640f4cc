from tests.hunting.conftest import workbench

__all__ = ["workbench"]
