"""A stand-in for GitHub: the REST endpoints that the App uses, a git server, and signed deliveries."""
