# Runs the suites of firstbyte.toml on each push and each night, and merges them into one page.
name: firstbyte

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

env:
  # Where pip finds firstbyte: a submodule, a wheel, or git+URL.
  FIRSTBYTE: ./third_party/firstbyte
  # Each is a compiler and its optimisation level.
  CELLS: gcc-O0 gcc-O2 clang-O2

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      cells: ${{ steps.list.outputs.cells }}
    steps:
      - id: list
        run: echo "cells=$(jq -cn 'env.CELLS / " "')" >> "$GITHUB_OUTPUT"

  cell:
    needs: plan
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        cell: ${{ fromJSON(needs.plan.outputs.cells) }}
    env:
      CELL: ${{ matrix.cell }}
      NIGHT: ${{ github.event_name == 'schedule' && 'yes' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Add any other tool that your targets need.
      - run: sudo apt-get update && sudo apt-get install -y clang verilator
      - run: pip install "$FIRSTBYTE"
      - uses: actions/cache/restore@v4
        with:
          path: .hypothesis/examples
          key: hypothesis-${{ matrix.cell }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: hypothesis-${{ matrix.cell }}-
      - name: Compare
        run: |
          # At night, a [fuzz] table gets the long profile.
          if [ -n "$NIGHT" ] && grep -q '^\[fuzz\]' firstbyte.toml; then fuzz=--fuzz=long; fi
          CC="${CELL%-*}" CFLAGS="-${CELL##*-}" \
            pytest firstbyte.toml ${fuzz:+"$fuzz"} --firstbyte-json="cells/$CELL.json"
      - if: always() && hashFiles('.hypothesis/examples/**')
        uses: actions/cache/save@v4
        with:
          path: .hypothesis/examples
          key: hypothesis-${{ matrix.cell }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: json-${{ matrix.cell }}
          path: cells/
          overwrite: true
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: cases-${{ matrix.cell }}
          path: reports/
          overwrite: true

  merge:
    needs: cell
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FIRSTBYTE"
      - uses: actions/download-artifact@v5
        with:
          pattern: json-*
          path: cells
          merge-multiple: true
      - name: Merge
        run: |
          # Every cell is named, so that one that left no file shows as missing.
          for cell in $CELLS; do set -- "$@" "cells/$cell.json"; done
          firstbyte merge "$@" --html firstbyte.html
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: firstbyte.html
          overwrite: true
