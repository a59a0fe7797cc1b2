//go:build ignore

// Draw writes the pictures that make.sh saves in other formats.
package main

import (
	"log"
	"os"

	"github.com/axialdb/axialdb/codec/imagetest"
)

func main() {
	if err := os.WriteFile(os.Args[1], imagetest.PNG(imagetest.Scene(4, 1072, 1024)), 0o666); err != nil {
		log.Fatal(err)
	}
}
