# Lints the manifest, checks that generated code is current, and compares a pull request with its base.
name: mcp-gen

on:
  pull_request:
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # Keep this at the version of mcp-gen that you build with.
      - uses: {{ action }}
        with:
          {{ inputs }}
