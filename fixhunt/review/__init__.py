"""What is said about a finding once it is proven: a grade, and matches in the linter's tracker."""
