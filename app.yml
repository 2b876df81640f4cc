# The App's manifest. The set-up page registers the App from it, and `fixhunt doctor` compares the App with it.
# See docs/install.md.
name: fixhunt
description: Proves a linter's fixes by running your tests before and after them.
public: false

# GitHub sends `installation` and `installation_repositories` to every App, and refuses a manifest that lists them.
default_events:
  - check_run # "Re-run", and the button that applies the safe patch
  - check_suite # "Re-run all checks"
  - issue_comment # /fixhunt commands
  - issues # the label that asks for a repair
  - merge_group # reports a required check to a merge queue
  - pull_request # scans on open and on push; a repair is merged or declined
  - repository # renames, transfers, deletions and changes of visibility

# Without `workflows`, GitHub itself refuses a push that changes a workflow.
default_permissions:
  checks: write # report scans and known risks
  contents: write # fetch code, read .github/fixhunt.yml, and push fixhunt/… branches
  issues: write # react to commands and answer them; file reports and errors
  merge_queues: read # hear of merge groups
  metadata: read # list repositories, and ask whether a commenter has write access
  pull_requests: write # read the head and the changed files, answer commands, and offer patches and repairs
