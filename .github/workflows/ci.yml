name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade is tested from the first release's commit.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      # The test of a full disk mounts one in a namespace of its own.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95.0
      - run: cargo build --locked
      - run: scripts/smoke-test target/debug/cliplog
        shell: bash
      - run: cargo test --locked --no-fail-fast -- --include-ignored
        if: ${{ !cancelled() }}

  package:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [linux, native]
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: rustup default 1.95.0
      - run: scripts/package
      - run: target/release/cliplog --version | grep -Fx "cliplog ${GITHUB_REF_NAME#v}"
      # The release makes these anew, for all platforms together.
      - run: rm target/dist/{SHA256SUMS,server.json,"cliplog-${GITHUB_REF_NAME#v}.tgz"}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist

  release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - run: python3 -B packaging/wrap target/dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/dist/*
        env:
          GH_TOKEN: ${{ github.token }}
