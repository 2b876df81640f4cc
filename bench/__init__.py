"""Measures fixhunt on real projects: `python -m bench --help`."""
