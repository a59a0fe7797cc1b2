#!/bin/sh
# Saves one drawn picture with other people's encoders, in the variants that Go
# cannot write. Every file in a folder shows that folder's want.png: exactly, or
# nearly if its name starts with "lossy".
# Needs: apt-get install imagemagick libjpeg-turbo-progs webp libtiff-tools libheif-examples libavif-bin
set -eu
cd "$(dirname "$0")"
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT
go run draw.go "$tmp/scene.png"
rm -rf photo colour alpha palette keyed grey fax animated webp ribbon heif
mkdir -p photo colour alpha palette keyed grey fax animated webp ribbon heif/photo heif/colour heif/alpha heif/grey heif/other
# save FOLDER NAME OPTION... converts a folder's picture. NAME may start with a format.
save() {
	folder=$1 name=$2 && shift 2
	case $name in *:*) out=${name%:*}:$folder/${name#*:} ;; *) out=$folder/$name ;; esac
	convert "$folder/want.png" -strip "$@" "$out"
}
convert "$tmp/scene.png" -crop 50%x50%+0+0 +repage -resize '134x128!' -strip -depth 8 PNG24:photo/want.png
convert photo/want.png -crop 37x27+40+50 +repage -strip PNG24:colour/want.png
convert colour/want.png \( -size 37x27 gradient: \) -alpha off -compose CopyOpacity -composite -strip -depth 8 PNG32:alpha/want.png
convert colour/want.png +dither -colors 13 -strip -depth 8 PNG24:palette/want.png
convert palette/want.png -fill '#ff00ff' +antialias -draw 'rectangle 3,4 20,15' -transparent '#ff00ff' -strip PNG32:keyed/want.png
convert colour/want.png -colorspace gray -depth 4 -depth 8 -strip PNG24:grey/want.png
convert "$tmp/scene.png" -resize '2700x40!' -threshold 50% -fill black -draw 'rectangle 0,3 2699,4' -fill white -draw 'rectangle 0,8 2699,9' -strip fax/want.png

jpeg() {
	name=$1 && shift
	convert photo/want.png ppm:- | cjpeg -quality 85 "$@" >"photo/lossy-$name.jpg"
}
jpeg baseline
jpeg optimised -optimize
jpeg restarts -restart 2B
jpeg progressive -progressive
jpeg progressive-restarts -progressive -restart 3B
echo '0; 1; 2;' >"$tmp/scans" && jpeg three-scans -scans "$tmp/scans"
for sampling in 1x1 2x1 1x2 4x1 3x2 2x2,2x1,1x2 1x1,2x2,1x1; do jpeg "$sampling" -sample $sampling; done
jpeg rgb -rgb
save photo lossy-ycck.jpg -colorspace cmyk -quality 85
save photo lossy.webp -quality 90
convert photo/want.png -compress none "$tmp/photo.tiff"
tiffcp -c jpeg:85 -r 32 "$tmp/photo.tiff" photo/lossy-jpeg.tiff
tiffcp -c jpeg:85:r -t -w 48 -l 48 "$tmp/photo.tiff" photo/lossy-jpeg-tiles.tiff

save colour PNG24:interlaced.png -interlace PNG
save colour PNG48:16-bit.png
save colour lossless.webp -define webp:lossless=true
save colour BMP2:os2.bmp
save colour BMP3:24-bit.bmp
save colour lossy-565.bmp -define bmp:subtype=RGB565
save colour lzw.tiff -compress lzw
save colour 16-bit.tiff -depth 16 -compress zip -define tiff:endian=msb
save colour 32-bit.tiff -depth 32 -compress zip
save colour float.tiff -depth 32 -define quantum:format=floating-point -compress zip
save colour lossy-cmyk.tiff -colorspace cmyk -compress zip
tiffcp -c packbits -r 5 colour/lzw.tiff colour/packbits.tiff
tiffcp -c zip:2 -p separate -r 8 colour/lzw.tiff colour/planes.tiff
tiffcp -8 -c zip -t -w 16 -l 16 colour/lzw.tiff colour/big-tiles.tiff

save alpha PNG64:16-bit-interlaced.png -interlace PNG
save alpha lossless.webp -define webp:lossless=true
save alpha lossy.webp -quality 95
save alpha 32-bit.bmp
save alpha straight.tiff -compress zip
save alpha lossy-premultiplied.tiff -compress zip -define tiff:alpha=associated

save palette 4-bit.png -define png:color-type=3 -define png:bit-depth=4 -interlace PNG
save palette interlaced.gif -interlace GIF
save palette BMP3:4-bit.bmp -type palette -compress none
save palette 4-bit.tiff -type palette -compress lzw
save keyed PNG8:palette.png
save keyed rgb.png -define png:color-type=2
save keyed transparent.gif
save grey 4-bit.png -define png:color-type=0 -define png:bit-depth=4
save grey 16-bit-alpha.png -define png:color-type=4 -define png:bit-depth=16
save grey BMP3:runs.bmp -type palette -compress rle
save grey 4-bit.tiff -type grayscale -depth 4 -compress none
save grey lossy.jpg -type grayscale -quality 95

# Ribbons in several scans.
convert photo/want.png -crop 134x16+0+50 +repage -resize '12300x16!' ppm:- | cjpeg -quality 60 -progressive >ribbon/wide.jpg
echo '0; 1; 2;' >"$tmp/scans"
convert photo/want.png -crop 16x128+50+0 +repage -resize '16x12300!' ppm:- | cjpeg -quality 60 -optimize -scans "$tmp/scans" >ribbon/tall.jpg

# The tools of WebP, each file to be compared with another decoder.
cwebp -quiet -q 20 -nostrong -f 70 -segments 1 photo/want.png -o webp/simple-filter.webp
cwebp -quiet -q 5 -strong -f 100 -sharpness 5 photo/want.png -o webp/strong-filter.webp
cwebp -quiet -q 100 -m 0 colour/want.png -o webp/large-values.webp
cwebp -quiet -z 9 -near_lossless 40 photo/want.png -o webp/predictors.webp
cwebp -quiet -z 9 palette/want.png -o webp/palette.webp
cwebp -quiet -z 9 fax/want.png -o webp/two-colours.webp
cwebp -quiet -alpha_method 0 alpha/want.png -o webp/plain-alpha.webp
convert photo/want.png \( +clone -blur 0x3 \) -alpha off -compose CopyOpacity -composite -resize 50% "$tmp/soft.png"
cwebp -quiet -q 10 -alpha_filter best "$tmp/soft.png" -o webp/filtered-alpha.webp

save fax group4.tiff -compress group4
tiffcp -c g3:1d fax/group4.tiff fax/group3.tiff
tiffcp -c g3:2d:fill -f lsb2msb -r 16 fax/group4.tiff fax/group3-2d.tiff
save fax black-is-zero.tiff -depth 1 -compress zip

# Animations that start alike: a and b differ in their last frame, and a and slow in speed.
cp palette/want.png animated/want.png
convert animated/want.png -flip "$tmp/second.png"
for variant in 'a 10 -flop' 'b 10 -negate' 'slow 50 -flop'; do
	set -- $variant
	convert animated/want.png "$3" "$tmp/third.png"
	frames="animated/want.png $tmp/second.png $tmp/third.png"
	convert -delay "$2" $frames -strip "animated/$1.gif"
	convert $frames -strip -compress zip "animated/$1.tiff"
	img2webp -d "$2" $frames -o "animated/$1.webp"
	avifenc --lossless --fps "$2" $frames "heif/other/animated-$1.avif"
	[ "$1" = slow ] || heif-enc -q 50 $frames -o "heif/other/collection-$1.heic"
done

for folder in photo colour alpha grey; do
	cp $folder/want.png heif/$folder
	heif-enc -q 70 $folder/want.png -o heif/$folder/lossy.heic
	avifenc --min 8 --max 8 $folder/want.png heif/$folder/lossy.avif
done
convert photo/want.png PNG48:"$tmp/deep.png"
convert grey/want.png -define png:color-type=0 "$tmp/grey.png"
heif-enc -q 70 "$tmp/grey.png" -o heif/grey/lossy-monochrome.heic
heif-enc -q 70 -b 10 "$tmp/deep.png" -o heif/photo/lossy-10-bit.heic
heif-enc -q 70 -p chroma=444 photo/want.png -o heif/photo/lossy-444.heic
heif-enc -q 70 -p chroma=422 -t 32 photo/want.png -o heif/photo/lossy-422-thumbnail.heic
heif-enc -q 70 -b 10 -p chroma=444 "$tmp/deep.png" -o heif/photo/lossy-10-bit-444.heic
convert photo/want.png +level 6.275%,92.157% -depth 8 "$tmp/limited.png"
heif-enc -q 70 -p x265:range=limited "$tmp/limited.png" -o heif/photo/lossy-limited.heic
avif() {
	name=$1 turn=$2 && shift 2
	convert photo/want.png $turn "$tmp/turned.png"
	avifenc --min 12 --max 12 "$@" "$tmp/turned.png" "heif/photo/lossy-$name.avif"
}
avif 10-bit-limited '' --depth 10 --range limited --yuv 420 --cicp 1/13/1
avif grid '' --grid 1x2 --yuv 444
avif rotated '-rotate 90' --irot 1
avif rotated-mirrored '-flop -rotate 270' --irot 3 --imir 1
avif cropped-flipped '-flip -splice 10x6' --crop 10,6,134,128 --imir 0
