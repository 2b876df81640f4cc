"""Adding settings to a configuration file, and leaving every other byte of it alone."""
