name: Push

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: push-${{ github.ref }}
  cancel-in-progress: true

jobs:
  make:
    name: make ${{ matrix.goal }}
    runs-on: ubuntu-24.04
    container: debian:bookworm
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        goal: [lint, check, test]
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: make ${{ matrix.goal }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.goal }}
          path: reports/
          if-no-files-found: ignore
