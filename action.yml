name: iam-lint
description: Check IAM trust and permissions across CloudFormation, Terraform and Kubernetes, without AWS credentials
branding:
  icon: shield
  color: orange

inputs:
  paths:
    description: Files and folders to lint, separated by spaces, or one a line
    default: "."
  working-directory:
    description: The checkout to lint, if it is not the workspace. The other paths start from it
    default: "."
  context:
    description: Folders that join the graph and are not reported on, in the same form as paths
    default: ""
  config:
    description: A config file to use in place of the nearest .iam-lint.yaml
    default: ""
  rules:
    description: Further folders of YAML rules, in the same form as paths. A rules.d is read without this
    default: ""
  baseline:
    description: A baseline file, whose findings do not count
    default: ""
  fail-on:
    description: The lowest level that fails the step (error, warning, note or never)
    default: error
  only-new:
    description: Count only findings that the pull request's base does not have
    default: "false"
  access-analyzer:
    description: Also send the policies to IAM Access Analyzer, with the job's AWS credentials
    default: "false"
  check-no-new-access:
    description: With access-analyzer and only-new, ask whether policies grant more. AWS charges for this
    default: "false"
  check-access-not-granted:
    description: With access-analyzer, ask whether these actions are granted. AWS charges for this
    default: ""
  check-no-public-access:
    description: With access-analyzer, ask whether resources are public. AWS charges for this
    default: "false"
  diff:
    description: Put the access gained and lost since the base commit in the job summary
    default: "true"
  sarif-file:
    description: Where to write SARIF. By default it goes to the runner's temporary folder
    default: ""
  upload-sarif:
    description: Upload the SARIF to code scanning, which needs the permission security-events write
    default: "false"
  token:
    description: Used only to fetch the base commit for only-new and diff
    default: ${{ github.token }}

outputs:
  errors:
    description: The number of errors
    value: ${{ steps.lint.outputs.errors }}
  warnings:
    description: The number of warnings
    value: ${{ steps.lint.outputs.warnings }}
  notes:
    description: The number of notes
    value: ${{ steps.lint.outputs.notes }}
  findings:
    description: The sum of the three
    value: ${{ steps.lint.outputs.findings }}
  sarif-file:
    description: The path of the SARIF file
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: install
      name: Build iam-lint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"

    - id: base
      name: Find the base commit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ONLY_NEW: ${{ inputs.only-new }}
        DIFF: ${{ inputs.diff }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PUSHED_ONTO: ${{ github.event.before }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/base.sh"

    - id: lint
      name: Lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NODE: ${{ steps.install.outputs.node }}
        CLI: ${{ steps.install.outputs.cli }}
        SINCE: ${{ steps.base.outputs.since }}
        DIFF_BASE: ${{ steps.base.outputs.diff }}
        BASE_OBJECTS: ${{ steps.base.outputs.objects }}
        PATHS: ${{ inputs.paths }}
        CONTEXT: ${{ inputs.context }}
        CONFIG: ${{ inputs.config }}
        RULES: ${{ inputs.rules }}
        BASELINE: ${{ inputs.baseline }}
        ACCESS_ANALYZER: ${{ inputs.access-analyzer }}
        NO_NEW_ACCESS: ${{ inputs.check-no-new-access }}
        NOT_GRANTED: ${{ inputs.check-access-not-granted }}
        NO_PUBLIC_ACCESS: ${{ inputs.check-no-public-access }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/lint.sh"

    - name: Upload SARIF
      if: ${{ inputs.upload-sarif == 'true' && steps.lint.outputs.status != '2' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif-file }}
        checkout_path: ${{ steps.lint.outputs.checkout }}
        category: iam-lint

    - name: Fail on findings
      shell: bash
      env:
        STATUS: ${{ steps.lint.outputs.status }}
      run: exit "$STATUS"
