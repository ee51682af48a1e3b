#!/usr/bin/env bash
# Finds the commit that only-new compares with, and fetches it without changing the checkout.
set -euo pipefail

case $ONLY_NEW in
  true | True | TRUE) ;;
  false | False | FALSE | "") exit 0 ;;
  *)
    echo "::error::The input only-new must be true or false."
    exit 2
    ;;
esac

commit=${PULL_REQUEST_BASE:-${MERGE_GROUP_BASE:-${PUSHED_ONTO:-}}}
# A pull request is checked out merged into the tip of its base, which may be newer than the event says.
if [[ ${GITHUB_EVENT_NAME:-} == pull_request && $(git rev-parse HEAD) == "${GITHUB_SHA:-}" ]]; then
  read -r first second <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ')"
  if [[ -n $second ]]; then commit=$first; fi
fi
if [[ ! $commit =~ ^[0-9a-f]{40,64}$ || $commit =~ ^0+$ ]]; then
  echo "::notice::This event has no base commit, so every finding counts."
  exit 0
fi
echo "commit=$commit" >>"$GITHUB_OUTPUT"

if ! git cat-file -e "$commit^{tree}" 2>/dev/null; then
  store=$(mktemp -d "$RUNNER_TEMP/iam-lint-base.XXXXXX")
  git init --quiet --bare "$store"
  origin=$(git remote get-url origin)
  if [[ -n ${TOKEN:-} ]]; then
    credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
    echo "::add-mask::$credentials"
    export GIT_CONFIG_COUNT=1
    export GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader"
    export GIT_CONFIG_VALUE_0="Authorization: Basic $credentials"
  fi
  git -C "$store" fetch --quiet --depth=1 --no-tags -- "$origin" "$commit"
  echo "objects=$store/objects" >>"$GITHUB_OUTPUT"
fi
