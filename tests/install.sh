#!/usr/bin/env bash
# Installs the committed mcp-gen from git and from its .crate, and uses each as a new user would.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The workspace's profile and build folder, so that only dependencies whose features differ are compiled again.
# Cargo before 1.91 ignores the build folder, and is slower.
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
workspace_target=${CARGO_TARGET_DIR:-$checkout/target}
export CARGO_TARGET_DIR=${MCP_GEN_TEST_TARGET:-$checkout/target/generated}

install() {
    # A target folder of its own keeps the workspace's binary from being replaced.
    CARGO_BUILD_BUILD_DIR=$workspace_target cargo install --quiet --debug --locked \
        --target-dir "$workspace_target/install" --root "$work/$1" "${@:2}"
}

use() {
    local mcp_gen=$work/$1/bin/mcp-gen
    mkdir "$work/$1/empty" && cd "$work/$1/empty"
    "$mcp_gen" init demo
    cd demo
    "$mcp_gen" build
    if grep -rqF -e "$checkout" -e "$work" .; then
        echo "the project names a path of this machine" >&2
        exit 1
    fi
    cp "$checkout/Cargo.lock" .
    local hello='{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"0"}}'
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":'"$hello"'}' | cargo run --quiet | grep -F '"name":"demo"'
    "$mcp_gen" call | grep -F search_notes
}

install from-git --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" mcp-gen

cargo package --quiet --manifest-path "$checkout/mcp-gen/Cargo.toml" --no-verify --allow-dirty --target-dir "$work/packed"
tar -xzf "$work"/packed/package/mcp-gen-*.crate -C "$work"
install from-crate --path "$work"/mcp-gen-*/

use from-git
use from-crate

echo "An edited manifest stops the build."
echo '# edited' >> mcp.yaml
if cargo build --quiet 2> "$work/errors"; then exit 1; fi
# shellcheck disable=SC2016 # The backticks are the message's own.
grep -F 'run `mcp-gen build`' "$work/errors"
