"""The evidence beyond the tests, for JavaScript and TypeScript. What runs under Node is in hooks/evidence."""
