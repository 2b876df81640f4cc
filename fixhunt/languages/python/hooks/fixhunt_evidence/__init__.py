"""What makes and compares cases inside the sandbox. For any Python 3.8+, with only its standard library."""
