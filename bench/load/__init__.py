"""How the App bears load. docs/benchmarks.md has the method."""
