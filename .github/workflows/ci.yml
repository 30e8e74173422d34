name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11"]
        target: [lint, test, test-install, test-browser]
        include:
          - python: "3.13"
            target: test-notebooks
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: differences-${{ matrix.target }}
          path: build/differences
          if-no-files-found: ignore
