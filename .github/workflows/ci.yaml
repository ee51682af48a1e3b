name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: .ci/run

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: lint
        uses: ./
        with:
          paths: fixtures/trust/cross-account-caller-lacks-permission/bad
          fail-on: never
      - name: Expect the fixture's one error, and an untouched workspace
        env:
          ERRORS: ${{ steps.lint.outputs.errors }}
        run: |
          test "$ERRORS" = 1
          test -z "$(git status --porcelain --ignored)"
