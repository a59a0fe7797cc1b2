//go:build purego || !amd64

package jpeg

func sequentialAC(r *reader, ac *table, b *block) bool { return sequentialACGo(r, ac, b) }
