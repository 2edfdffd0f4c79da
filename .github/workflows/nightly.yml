# The cells are in scripts/nightly/cells.toml. Debian 12 has the oldest supported Verilator, node
# and Python, and conda-forge the newest.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      cells: ${{ steps.list.outputs.cells }}
    steps:
      - uses: actions/checkout@v5
      - id: list
        run: |
          cells=$(python3 scripts/nightly/run.py --list)
          echo "cells=$cells" >> "$GITHUB_OUTPUT"

  cell:
    name: ${{ matrix.name }}
    needs: plan
    runs-on: ubuntu-24.04
    container: debian:bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.cells) }}
    env:
      FIRSTBYTE_CORPUS: build/corpus
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
        with:
          apt: ${{ matrix.apt }}
      - if: matrix.conda
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: newest
          create-args: ${{ matrix.conda }}
          init-shell: none
      - if: matrix.conda
        run: echo "$MAMBA_ROOT_PREFIX/envs/newest/bin" >> "$GITHUB_PATH"
      - if: matrix.model
        uses: actions/checkout@v5
        with:
          repository: mlcommons/tiny
          path: build/corpus
          sparse-checkout: ${{ matrix.model }}
          sparse-checkout-cone-mode: false
      # Restored and saved apart, as the combined action saves nothing after a failure.
      - uses: actions/cache/restore@v4
        with:
          path: .hypothesis/examples
          key: hypothesis-${{ matrix.name }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: hypothesis-${{ matrix.name }}-
      - run: .venv/bin/python scripts/nightly/run.py --size 10 ${{ matrix.name }}
      - if: always() && hashFiles('.hypothesis/examples/**')
        uses: actions/cache/save@v4
        with:
          path: .hypothesis/examples
          key: hypothesis-${{ matrix.name }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: json-${{ matrix.name }}
          path: reports/nightly/
          overwrite: true
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: cases-${{ matrix.name }}
          path: reports/
          overwrite: true

  merge:
    needs: cell
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: debian:bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v5
        with:
          pattern: json-*
          path: reports/nightly
          merge-multiple: true
      - run: .venv/bin/python scripts/nightly/run.py --merge
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: nightly
          path: reports/nightly.*
          overwrite: true
