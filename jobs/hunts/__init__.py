"""The App's hunts of one rule, its sweeps of new releases, and its reports on risky rules."""
