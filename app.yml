# What to enter when registering the App, in the form of a GitHub App manifest. See docs/app.md.
name: fixhunt
description: Proves a linter's fixes by running your tests before and after them.
public: false

default_events:
  - issue_comment # /fixhunt commands

default_permissions:
  checks: write # report a scan
  contents: read # fetch the pull request, and read .github/fixhunt.yml
  issues: write # receive comments, and answer a command made on an issue
  metadata: read # ask whether the commenter has write access
  pull_requests: write # read the head and the changed files, and answer a mistyped command
