"""Evidence beyond the tests for Python. What runs in the sandbox is in hooks/fixhunt_evidence."""
