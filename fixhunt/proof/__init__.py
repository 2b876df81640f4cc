"""Evidence beyond the tests' verdict: what each fix is proved by, and the harm that the tests missed."""
