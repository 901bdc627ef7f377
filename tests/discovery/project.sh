#!/usr/bin/env bash
# Makes a project for the server `large` from saved tool lists, with a stub for each tool, and does not compile it.
# Usage: project.sh LISTS FOLDER [COUNT]
set -euo pipefail
lists=$1 project=$2 count=${3:-300}
checkout=$(cd "$(dirname "$0")/../.." && pwd)
mcp_gen=${MCP_GEN_BIN:-$checkout/target/debug}/mcp-gen

mkdir -p "$project"
python3 "$checkout/tests/discovery/merge.py" "$lists" "$count" > "$project/merged.json"
log=$({ "$mcp_gen" import "$project/merged.json" --name large --out "$project/mcp.yaml" &&
    "$mcp_gen" build "$project/mcp.yaml" --runtime-path "$checkout"; } 2>&1) || { echo "$log" >&2 && exit 1; }
# The same versions as the other generated servers, so that they share compiled dependencies.
cp "$checkout/Cargo.lock" "$project"
