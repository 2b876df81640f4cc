tool: ruff
run: python3 -m unittest
network: false
