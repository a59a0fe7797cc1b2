#!/usr/bin/env bash
# Makes the tile from which the tests build grids. Then makes a file for each coding tool of
# HEVC, with the encoder's own checksum of its picture.
# Needs: apt-get install imagemagick libheif-examples
set -euo pipefail
cd "$(dirname "$0")"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
convert ../../testdata/heif/photo/want.png -crop 128x128+0+0 +repage "PNG24:$tmp/tile.png"
heif-enc -q 60 "$tmp/tile.png" -o tile.heic

convert ../../testdata/heif/photo/want.png -resize '168x136!' "PNG24:$tmp/8.png"
convert "$tmp/8.png" -depth 16 -blur 0x0.4 "PNG48:$tmp/16.png"
mkdir -p tools
tool() {
	local name=$1 depth=$2 settings=$3 setting options=()
	shift 3
	for setting in hash=1 info=0 $settings; do options+=(-p "x265:$setting"); done
	heif-enc "${options[@]}" "$@" "$tmp/$depth.png" -o "tools/$name.heic"
}
tool skipped-transforms 8 'tskip=1 rd=6' -q 60
tool scaling-lists 8 'scaling-list=default' -q 35
tool slices 8 'slices=3 ctu=32' -q 35
tool small-trees 8 'wpp=0 ctu=16 deblock=3:-2' -q 25
tool lossless-blocks 8 'cu-lossless=1 rd=6' -q 85
tool varying-qp 8 'aq-mode=2 qg-size=8 cbqpoffs=5 crqpoffs=-4 signhide=0 tu-intra-depth=4' -q 40
tool buffer-model 8 'hrd=1 vbv-bufsize=1000 vbv-maxrate=1000' -q 5
tool 422 8 '' -q 45 -p chroma=422
tool 422-12-bit 16 '' -q 40 -b 12 -p chroma=422
tool 444-10-bit 16 '' -q 50 -b 10 -p chroma=444
