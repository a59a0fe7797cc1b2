#!/usr/bin/env bash
# Makes the coded pictures from which the tests build grids: a tile, and a thumbnail of
# 4 by 3 such tiles. Needs: apt-get install imagemagick libheif-examples
set -euo pipefail
cd "$(dirname "$0")"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
convert ../../testdata/heif/photo/want.png -crop 128x128+0+0 +repage "PNG24:$tmp/tile.png"
convert -size 512x384 "tile:$tmp/tile.png" -resize 50% "PNG24:$tmp/thumbnail.png"
heif-enc -q 60 "$tmp/tile.png" -o tile.heic
heif-enc -q 50 "$tmp/thumbnail.png" -o thumbnail.heic
