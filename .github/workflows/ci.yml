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
          # The other suites need code-server from conda-forge.
          - os: macos-latest
            only: lint types unit
          - os: windows-latest
            only: lint types portable
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - name: Let the tests make namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test -- ${{ matrix.only }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        vscode: [1.105.0, stable]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm test test/e2e/smoke.test.ts
        env:
          TEST_VSCODE: ${{ matrix.vscode }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: desktop-results-${{ matrix.os }}-${{ matrix.vscode }}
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
