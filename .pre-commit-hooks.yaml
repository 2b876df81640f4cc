# Each hook tests the whole project once, so none takes file names. docs/ci.md shows how to use them.
- id: fixhunt
  name: fixhunt scan
  description: Fails if one of the linter's fixes would change what the program does.
  entry: python -I -m fixhunt.cli.hook scan
  language: python
  pass_filenames: false
  stages: [pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: fixhunt-apply
  name: fixhunt apply
  description: Writes the linter's fixes that have evidence, in place of the linter's own --fix.
  entry: python -I -m fixhunt.cli.hook apply
  language: python
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: fixhunt-verify
  name: fixhunt scan --base HEAD
  description: Fails if an uncommitted change alters what the program does. Run it after a refactoring.
  entry: python -I -m fixhunt.cli.hook scan --base HEAD
  language: python
  pass_filenames: false
  always_run: true
  stages: [manual]
  minimum_pre_commit_version: 3.2.0
