#!/usr/bin/env bash
# Lints, and leaves the exit status to a later step, so that the SARIF is uploaded first.
set -euo pipefail

# One item a line if there are several lines, and else one a word.
items() {
  if [[ $1 == *$'\n'* ]]; then printf '%s\n' "$1"; else tr -s ' \t' '\n' <<<"$1"; fi |
    sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d'
}

scratch=$(mktemp -d "$RUNNER_TEMP/iam-lint-report.XXXXXX")
sarif=${SARIF_FILE:-$scratch/iam-lint.sarif}
if [[ $sarif == *[$'\r\n']* ]]; then
  echo "::error::The input sarif-file must be one line."
  exit 2
fi

# Later steps start from the workspace.
if [[ $sarif != /* && $sarif != ?:* && ! . -ef ${GITHUB_WORKSPACE:-.} ]]; then sarif=$PWD/$sarif; fi
echo "checkout=$(git rev-parse --show-toplevel 2>/dev/null || pwd)" >>"$GITHUB_OUTPUT"

input=()
if [[ -n $CONFIG ]]; then input+=("--config=$CONFIG"); fi
while IFS= read -r path; do input+=("--context=$path"); done < <(items "$CONTEXT")
input+=(--)
while IFS= read -r path; do input+=("$path"); done < <(items "$PATHS")

options=(--format=github "--fail-on=${FAIL_ON:-error}" "--output=sarif=$sarif")
options+=("--output=json=$scratch/report.json" "--output=markdown=$scratch/summary.md")
while IFS= read -r path; do options+=("--rules=$path"); done < <(items "$RULES")
if [[ -n $BASELINE ]]; then options+=("--baseline=$BASELINE"); fi
if [[ -n $SINCE ]]; then options+=("--since=$SINCE"); fi
if [[ $ACCESS_ANALYZER == true ]]; then options+=(--access-analyzer); fi
if [[ $NO_NEW_ACCESS == true ]]; then options+=(--check-no-new-access); fi
if [[ -n $NOT_GRANTED ]]; then options+=("--check-access-not-granted=$NOT_GRANTED"); fi
if [[ $NO_PUBLIC_ACCESS == true ]]; then options+=(--check-no-public-access); fi
if [[ -n $BASE_OBJECTS ]]; then export GIT_ALTERNATE_OBJECT_DIRECTORIES=$BASE_OBJECTS; fi

status=0
"$NODE" "$CLI" "${options[@]}" "${input[@]}" </dev/null || status=$?

if [[ -f $scratch/summary.md ]]; then
  cat "$scratch/summary.md" >>"$GITHUB_STEP_SUMMARY"
  "$NODE" "$(dirname "$0")/counts.mjs" "$scratch/report.json" >>"$GITHUB_OUTPUT"
  echo "sarif-file=$sarif" >>"$GITHUB_OUTPUT"
  if [[ -n $DIFF_BASE ]]; then
    echo >>"$GITHUB_STEP_SUMMARY"
    "$NODE" "$CLI" diff "$DIFF_BASE" --format=markdown "${input[@]}" </dev/null >>"$GITHUB_STEP_SUMMARY" ||
      echo "::warning::The access diff failed. The log says why."
  fi
else
  status=2
  printf '## iam-lint\n\nThe check could not run. The log says why.\n' >>"$GITHUB_STEP_SUMMARY"
fi
echo "status=$status" >>"$GITHUB_OUTPUT"
