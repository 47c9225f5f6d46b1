name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04  # It has conda on the PATH.
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
