from tests.standin.fixtures import github  # noqa: F401
