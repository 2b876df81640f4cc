"""What fixhunt keeps: scans, the bank, the ledger. Importing this much does not load SQLAlchemy."""

from fixhunt.settings import Settings

FILE_NAME = "fixhunt.db"


def has_database(settings: Settings) -> bool:
    return bool(settings.database_url) or (settings.home / FILE_NAME).exists()
