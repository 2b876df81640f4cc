name: fixhunt
description: Finds the linter fixes that change what your program does, and hands over the rest as a patch.
branding:
  icon: crosshair
  color: red

inputs:
  mode:
    description: >-
      scan tries a linter's or a fixer's fixes. verify tries the pull request's own changes. adopt finds the rules that
      can be turned on.
    default: scan
  dir:
    description: The project's folder.
    default: "."
  tool:
    description: The linter. Like the next six, it defaults to .github/fixhunt.yml, then to what is detected.
  tool-version:
    description: The linter's release.
  setup:
    description: The shell command that installs the dependencies.
  run:
    description: The shell command that runs the tests.
  rules:
    description: Try these rules, not the enabled ones.
  exclude:
    description: Leave these rules out.
  unsafe:
    description: If true, add the fixes that the linter labels unsafe.
  fixer:
    description: Try the hunks that this shell command makes, not a linter's fixes.
  tests-only:
    description: If true, only the project's tests decide.
  include-unproven:
    description: If true, put unproven fixes into the safe patch too.
  base:
    description: Try the hunks between this commit and the checkout, not a linter's fixes. verify finds it.
  exit-zero:
    description: If true, a finding doesn't fail the step. A scan that can't decide still does.
    default: "false"
  args:
    description: Further flags of `fixhunt scan` or `fixhunt adopt`, quoted as in a shell. Nothing in them is expanded.

outputs:
  conclusion:
    description: One of no-difference, no-fixes, unproven, finding and undecided.
    value: ${{ steps.scan.outputs.conclusion }}
  findings:
    description: How many findings there are, without the accepted ones.
    value: ${{ steps.scan.outputs.findings }}
  json-file:
    description: The result, as `--json` prints it.
    value: ${{ steps.scan.outputs.json-file }}
  patch-file:
    description: The safe patch, or the patch of adopt. Empty if there is none.
    value: ${{ steps.scan.outputs.patch-file }}
  sarif-file:
    description: The findings for code scanning. Empty if the scan stopped early, and for adopt.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Install fixhunt and bubblewrap
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/script/bootstrap" --scan

    - name: Let the sandbox start
      shell: bash
      run: |
        starts() { "$GITHUB_ACTION_PATH/.venv/bin/python" -I -m fixhunt.sandbox; }
        if FIXHUNT_SANDBOX=bubblewrap starts 2>/dev/null; then exit; fi
        # Ubuntu 24.04 lets only programs with an AppArmor profile create a user namespace.
        if grep -qs 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns && [ -x /usr/bin/bwrap ]; then
          echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
            sudo -n apparmor_parser --replace || true
        fi
        starts || echo "::warning title=fixhunt::No sandbox can start here, so the tests run with this job's own access."

    - name: Scan
      id: scan
      shell: bash
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_TOOL: ${{ inputs.tool }}
        INPUT_TOOL_VERSION: ${{ inputs.tool-version }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_UNSAFE: ${{ inputs.unsafe }}
        INPUT_FIXER: ${{ inputs.fixer }}
        INPUT_TESTS_ONLY: ${{ inputs.tests-only }}
        INPUT_INCLUDE_UNPROVEN: ${{ inputs.include-unproven }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_EXIT_ZERO: ${{ inputs.exit-zero }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        exec "$GITHUB_ACTION_PATH/.venv/bin/python" -I -m fixhunt.cli.action
