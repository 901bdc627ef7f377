#!/usr/bin/env bash
# Real pre-commit runs the committed hooks from a clone of this repository. Usage: hooks.sh PRE_COMMIT
set -euo pipefail
pre_commit=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PRE_COMMIT_HOME=$work/cache BUILT=${MCP_GEN_BIN:-$checkout/target/debug}/mcp-gen INSTALLS=$work/installs
unset MCP_GEN MCP_GEN_INSTALL_ROOT

# A release build takes minutes, so this cargo hands over the built binary. install.sh runs the real one.
mkdir "$work/bin"
cat >"$work/bin/cargo" <<'END'
#!/usr/bin/env bash
set -eu
[ "$1 $2 $3 $5" = "install --locked --path --root" ]
grep -qxF '[package]' "$4/Cargo.toml"
mkdir -p "$6/bin"
ln -s "$BUILT" "$6/bin/mcp-gen"
echo >>"$INSTALLS"
END
chmod +x "$work/bin/cargo"
PATH=$work/bin:$PATH

git init --quiet "$work/project"
cd "$work/project"
cat >.pre-commit-config.yaml <<END
repos:
  - repo: $checkout
    rev: $(git -C "$checkout" rev-parse HEAD)
    hooks: [{id: mcp-gen-lint}, {id: mcp-gen-build-check}]
END
"$pre_commit" install

commit() {
    git add .
    git -c user.name=test -c user.email=test@example.com commit --quiet --message change
}

stopped_by() {
    if commit >"$work/log" 2>&1; then
        echo "$1 let the commit through" >&2
        exit 1
    fi
    grep -A1 -xF -- "- hook id: $1" "$work/log" | grep -xF -- '- exit code: 1' || { cat "$work/log" && exit 1; }
}

cp "$checkout/manifests/vague.yaml" mcp.yaml
stopped_by mcp-gen-lint
cp "$checkout/manifests/shop.yaml" mcp.yaml
stopped_by mcp-gen-build-check
"$BUILT" build >/dev/null
commit
[ "$(wc -l <"$INSTALLS")" -eq 1 ]
