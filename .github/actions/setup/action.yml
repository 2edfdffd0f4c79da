name: Set up
description: Install firstbyte and its tools in a Debian container, as a first `make` does

inputs:
  apt:
    description: More Debian packages
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      env:
        DEBIAN_FRONTEND: noninteractive
        PACKAGES: ${{ inputs.apt }}
      run: |
        apt-get update
        apt-get install -y --no-install-recommends ca-certificates git make python3 $PACKAGES
        make setup
