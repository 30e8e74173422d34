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
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11"]
        target: [lint, test, test-install, test-browser]
        include:
          - python: "3.13"
            target: test
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: differences-${{ matrix.target }}
          path: build/differences
          if-no-files-found: ignore

  # Pictures differ between platforms, so these run the lectures and the unit tests without comparing.
  other-platforms:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: coursekit doctor
      - run: python -m pytest -q -n auto coursekit tests/unit
