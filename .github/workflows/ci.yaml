name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  dev:
    name: ./dev ${{ matrix.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [test, rehearse]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev ${{ matrix.command }}
      - if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: logs-${{ matrix.command }}
          path: .dev/logs
          include-hidden-files: true
