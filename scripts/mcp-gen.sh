#!/usr/bin/env bash
# Runs this checkout's mcp-gen, and compiles it the first time. MCP_GEN names a binary to run instead.
# For checkouts that never change: pre-commit's, and the GitHub Action's.
set -euo pipefail
[ -z "${MCP_GEN:-}" ] || exec "$MCP_GEN" "$@"

checkout=$(cd "$(dirname "$0")/.." && pwd)
root=${MCP_GEN_INSTALL_ROOT:-$checkout/target/installed}
if [ ! -x "$root/bin/mcp-gen" ]; then
    if ! command -v cargo >/dev/null; then
        echo "error: compiling mcp-gen needs cargo. Install Rust, or set MCP_GEN to an mcp-gen binary." >&2
        exit 2
    fi
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    # From the checkout, so that the toolchain which the user's project pins does not apply.
    (cd "$checkout" && cargo install --locked --path mcp-gen --root "$root" --target-dir "$work") >&2
fi
"$root/bin/mcp-gen" "$@"
