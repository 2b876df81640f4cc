"""All that fixhunt knows of Python."""
