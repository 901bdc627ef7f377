# `language: rust` cannot install from a virtual workspace, so a script compiles mcp-gen on first use.
# No file names are passed: a changed file may be one that the manifest includes, or the linter's settings.
- id: mcp-gen-lint
  name: mcp-gen lint
  description: Check the names and descriptions of MCP tools
  entry: scripts/mcp-gen.sh lint
  language: script
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: mcp-gen-build-check
  name: mcp-gen build --check
  description: Check that the generated code matches the manifest
  entry: scripts/mcp-gen.sh build --check
  language: script
  always_run: true
  pass_filenames: false
