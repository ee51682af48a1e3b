#!/usr/bin/env bash
# Finds a Node and builds the command outside the workspace. setup-node would change the caller's later steps.
set -euo pipefail

is_recent() {
  "$1" -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor >= 2019 ? 0 : 1)' 2>/dev/null
}

node=
for candidate in "$(command -v node || true)" "${RUNNER_TOOL_CACHE:-}"/node/*/*/bin/node; do
  if is_recent "$candidate"; then
    node=$candidate
    break
  fi
done
if [[ -z $node ]]; then
  echo "::error::iam-lint needs Node 20.19 or later, on PATH or in the runner's tool cache. Run actions/setup-node first."
  exit 2
fi

home=$GITHUB_ACTION_PATH
if [[ ! -f $home/dist/cli.cjs ]]; then
  home=$(mktemp -d "$RUNNER_TEMP/iam-lint.XXXXXX")
  tar -C "$GITHUB_ACTION_PATH" --exclude=./.git --exclude=./node_modules --exclude=./fixtures -cf - . | tar -C "$home" -xf -
  cd "$home"
  PATH=$(dirname "$node"):$PATH npm ci --include=dev --ignore-scripts --no-audit --no-fund
  "$node" scripts/build.mjs
fi

{
  echo "node=$node"
  echo "cli=$home/bin/iam-lint.cjs"
} >>"$GITHUB_OUTPUT"
