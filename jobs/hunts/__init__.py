"""The App's hunts of one rule, and its reports on the rules whose fixes are known to go wrong."""
