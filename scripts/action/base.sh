#!/usr/bin/env bash
# Finds the commit that only-new and diff compare with, and fetches it without changing the checkout.
set -euo pipefail

is_on() {
  case $2 in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | "") return 1 ;;
  esac
  echo "::error::The input $1 must be true or false."
  exit 2
}

uses=()
if is_on only-new "$ONLY_NEW"; then uses+=(since); fi
if is_on diff "$DIFF"; then uses+=(diff); fi
if [[ ${#uses[@]} == 0 ]]; then exit 0; fi

commit=${PULL_REQUEST_BASE:-${MERGE_GROUP_BASE:-${PUSHED_ONTO:-}}}
# A pull request is checked out merged into the tip of its base, which may be newer than the event says.
if [[ ${GITHUB_EVENT_NAME:-} == pull_request && $(git rev-parse HEAD) == "${GITHUB_SHA:-}" ]]; then
  read -r first second <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ')"
  if [[ -n $second ]]; then commit=$first; fi
fi
if [[ ! $commit =~ ^[0-9a-f]{40,64}$ || $commit =~ ^0+$ ]]; then
  if [[ ${uses[0]} == since ]]; then echo "::notice::This event has no base commit, so every finding counts."; fi
  exit 0
fi

# The diff is an extra, so the lint goes on without it.
unavailable() {
  if [[ ${uses[0]} == since ]]; then
    echo "::error::only-new could not fetch the base commit. If the checkout is not the workspace, set working-directory."
    exit 2
  fi
  echo "::warning::The base commit could not be fetched, so the summary has no access diff."
  exit 0
}

if ! git cat-file -e "$commit^{tree}" 2>/dev/null; then
  store=$(mktemp -d "$RUNNER_TEMP/iam-lint-base.XXXXXX")
  git init --quiet --bare "$store"
  origin=$(git remote get-url origin) || unavailable
  if [[ -n ${TOKEN:-} ]]; then
    credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
    echo "::add-mask::$credentials"
    export GIT_CONFIG_COUNT=1
    export GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader"
    export GIT_CONFIG_VALUE_0="Authorization: Basic $credentials"
  fi
  git -C "$store" fetch --quiet --depth=1 --no-tags -- "$origin" "$commit" || unavailable
  echo "objects=$store/objects" >>"$GITHUB_OUTPUT"
fi
for use in "${uses[@]}"; do echo "$use=$commit" >>"$GITHUB_OUTPUT"; done
