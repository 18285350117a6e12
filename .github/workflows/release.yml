name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v7
        with:
          node-version: "22"
      - name: Build the archive, the wheel and the npm packages
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          rustup target add "$TARGET"
          python -m pip install "maturin[zig]>=1,<2"
          bash .github/package.sh "$GITHUB_REF_NAME" "$TARGET"
      - name: Install the wheel and the npm packages, and run them
        # That one is built on a machine of another kind.
        if: matrix.target != 'x86_64-apple-darwin'
        shell: bash
        run: |
          python -m pip install dist/*.whl
          clinescope-corpus
          bash .github/npm/try.sh
      - name: Keep one copy of the launcher
        if: matrix.target != 'x86_64-unknown-linux-gnu'
        shell: bash
        run: rm dist/clinescope-[0-9]*.tgz
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- clinescope-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes clinescope-* SHA256SUMS
