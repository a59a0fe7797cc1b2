//go:build purego || !(amd64 || arm64)

package png

func addPaeth(dst, src, above []byte, step int) { addPaethGo(dst, src, above, step) }
