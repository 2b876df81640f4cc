"""The one door to GitHub: its REST API and its git server."""
