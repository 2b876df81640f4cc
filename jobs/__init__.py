"""The App's workers: the work that a delivery asks for, and its record in the database."""
