name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
          - os: macos-latest
          # conda-forge has no code-server for Windows.
          - os: windows-latest
            only: lint types unit
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os != 'Windows'
      - run: npm test -- ${{ matrix.only }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results

  publish:
    if: github.ref_type == 'tag'
    needs: test
    # On Windows the package would lose the executable bit of node-pty's helper.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm run package
        env:
          README_LINKS_URL: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.ref_name }}
          README_IMAGES_URL: ${{ github.server_url }}/${{ github.repository }}/raw/${{ github.ref_name }}
      - name: Publish to the Marketplace
        run: npx vsce publish --skip-duplicate --packagePath muster.vsix
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}
      - name: Publish to Open VSX
        run: npx --yes ovsx@0.10 publish --skip-duplicate muster.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
