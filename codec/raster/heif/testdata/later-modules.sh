#!/usr/bin/env bash
# Runs this package's tests from a module whose go.mod selects later gen2brain modules,
# as a user's may. Arguments replace the versions.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../../.." && pwd)
[ $# -gt 0 ] || set -- github.com/gen2brain/avif@v0.5.3 github.com/gen2brain/heic@v0.7.1
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$tmp"
own=github.com/axialdb/axialdb
go mod init example.com/user
go mod edit -require "$own@v0.0.0" -replace "$own=$root"
cp "$root/go.sum" .
go get "$@"
go test -mod=mod "$own/codec/raster/heif"
