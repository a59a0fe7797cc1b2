// Package levels lists a store's tables by level, and says which to merge.
package levels

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
)

// Last is the deepest of Badger's. The tables of level 0 overlap, and those of
// each other level do not. Of one name, a deeper level holds the older versions.
const Last = 6

// A Table is one that counts. Any other is a leftover.
type Table struct {
	folder.File
	Level int
}

// A List is sorted from the oldest to the newest: by level, and then by number.
// It is never changed.
type List []Table

// Replaced returns the list without some tables, and with others.
func (l List) Replaced(old, fresh List) List {
	isOld := map[int]bool{}
	for _, t := range old {
		isOld[t.Number] = true
	}
	list := slices.DeleteFunc(slices.Clone(l), func(t Table) bool { return isOld[t.Number] })
	list = append(list, fresh...)
	slices.SortFunc(list, func(a, b Table) int { return cmp.Or(b.Level-a.Level, a.Number-b.Number) })
	return list
}

func (l List) inLevel(level int) List {
	return slices.DeleteFunc(slices.Clone(l), func(t Table) bool { return t.Level != level })
}

// Files returns the tables without their levels.
func (l List) Files() (files folder.Listing) {
	for _, t := range l {
		files = append(files, t.File)
	}
	return files
}

// Size is that of all the tables.
func (l List) Size() int64 { return l.Files().Size() }

// Find finds the files of some tables, given the level of each number.
func Find(files folder.Listing, levels map[int]int) (tables List, err error) {
	byNumber := map[int]folder.File{}
	for _, f := range files.Of(folder.Table) {
		byNumber[f.Number] = f
	}
	for number, level := range levels {
		f, found := byNumber[number]
		if !found {
			return nil, folder.Missing(folder.Table.Name(number))
		}
		tables = append(tables, Table{f, level})
	}
	return tables.Replaced(nil, nil), nil
}

// A Merge makes one level of the newest tables.
type Merge struct {
	Tables List // all those down to some level
	Level  int  // of the result: the last, if and only if they are all the store's
}

const (
	// mergeAt is how many tables gather in level 0. A read looks in each.
	mergeAt = 4

	// A merge takes in the next level unless that is this many times larger than all
	// above it. So a record is rewritten a logarithmic number of times.
	levelRatio = 3

	// Levels under this size are not worth keeping apart.
	smallestLevel = 1 << 20
)

// MergeIfDue returns a merge with no tables if none is due.
func MergeIfDue(all List) Merge {
	m := Merge{Tables: all.inLevel(0), Level: Last}
	if len(m.Tables) < mergeAt {
		return Merge{}
	}
	for level := 1; level <= Last; level++ {
		next := all.inLevel(level)
		if level > 1 && next.Size() > max(levelRatio*m.Tables.Size(), smallestLevel) {
			m.Level = level - 1
			break
		}
		m.Tables = m.Tables.Replaced(nil, next)
	}
	return m
}

// MergeAtClose leaves a long merge to a process that stays, until it is long overdue.
func MergeAtClose(all List) Merge {
	const quick = 32 << 20
	m := MergeIfDue(all)
	if m.Tables.Size() > quick && len(all.inLevel(0)) < 3*mergeAt {
		return Merge{}
	}
	return m
}

// MergeAll merges every table.
func MergeAll(all List) Merge { return Merge{all, Last} }
