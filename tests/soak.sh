#!/usr/bin/env bash
# Soaks a release build of the lab server, and tries it with clients that never read: soak.sh [CALLS [SEED]].
# Half of the calls go to each revision. Needs Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
SOAK_CALLS=${1:-1000000} SOAK_SEED=${2:-1} \
    cargo test --release --package lab --no-default-features --features http --test soak -- \
    --include-ignored --nocapture --test-threads 1
