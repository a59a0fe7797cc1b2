package group

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/axialdb/axialdb/codec/holdings"
)

// A standing is one content beside a keeper that it is linked with.
type standing struct {
	*run
	own, keeper *content
	link        // from own to keeper
}

// reversed swaps the two. Its Match is right only in its distance and in whether
// it is upright.
func (s standing) reversed() standing {
	s.own, s.keeper = s.keeper, s.own
	s.finding = s.finding.reversed()
	return s
}

// objection says why a keeper cannot stand for a content, or is empty if it can.
func (s standing) objection() string {
	if s.identical {
		return ""
	}
	if s.turnedOnPurpose() {
		return "is turned or mirrored"
	}
	if !s.heldBy(s.own).Known {
		return "was stored without a record of what it holds"
	}
	beyond := s.beyond()
	if beyond == nil && s.larger() && s.reversed().beyond() == nil {
		beyond = []string{"more bytes"}
	}
	if beyond == nil {
		return ""
	}
	return "has " + english.WordSeries(beyond, "and")
}

func (s standing) turnedOnPurpose() bool {
	if s.Orientation == 0 || s.Confirmed && s.Turn == upright {
		return false
	}
	return !s.lostTag(s.own, s.keeper) && !s.reversed().lostTag(s.keeper, s.own)
}

// larger is all that there is to go by between pictures that were not compared in full, and
// between two roundings of one picture.
func (s standing) larger() bool {
	rounded := s.Close && s.Distance > 0 && !s.heldBy(s.own).Lossless && !s.heldBy(s.keeper).Lossless
	return (!s.Confirmed || rounded) && s.own.Size > s.keeper.Size
}

// beyond lists what a content holds and the keeper does not.
func (s standing) beyond() []string {
	var has []string
	if detail := s.detail(); detail != "" {
		has = append(has, detail)
	}
	return append(has, s.facts()...)
}

// detail says how a picture shows more than the keeper's, if it does.
func (s standing) detail() string {
	sizes := morePixelsFirst(s.keeper.Entry, s.own.Entry) // positive if it is the larger
	switch {
	case s.Source == second:
		return "" // an enlargement or a re-save adds nothing
	case sizes > 0:
		return "more pixels"
	case s.Source == first && sizes < 0:
		return "the picture before it was enlarged"
	case s.Source == first:
		return "the picture before it was saved again"
	case !s.Confirmed, s.cameraSpeaksForKeeper():
		return ""
	case !s.Close && sizes < 0:
		return "a picture of which the larger may be an enlargement"
	case !s.Close:
		return "a compression of its own, which may be the better"
	case s.heldBy(s.own).Lossless && !s.heldBy(s.keeper).Lossless:
		return "a lossless picture"
	}
	return ""
}

// cameraSpeaksForKeeper settles a pair whose pixels do not tell which came first. Nor can
// their qualities, as a poor copy can be saved again at any. But only a file that came from
// the camera's can have what the camera recorded.
func (s standing) cameraSpeaksForKeeper() bool {
	return slices.Contains(s.heldBy(s.keeper).Kinds(), holdings.Camera) && !slices.Contains(s.heldBy(s.own).Kinds(), holdings.Camera)
}

// facts lists what a content holds beyond the keeper, besides detail.
func (s standing) facts() (has []string) {
	const usualDepth = 8 // fewer bits are a way to save space, and lose nothing by themselves
	own, keeper := s.heldBy(s.own), s.heldBy(s.keeper)
	resaved := s.Source == second && !keeper.Lossless && pixels(s.own.Entry) >= pixels(s.keeper.Entry)
	if own.Raw {
		has = append(has, "a camera's raw data")
	}
	if own.Depth > max(keeper.Depth, usualDepth) && !resaved {
		has = append(has, "deep colour")
	}
	if own.WideGamut && !keeper.WideGamut {
		has = append(has, "a wide gamut")
	}
	if s.reversed().lostTag(s.keeper, s.own) && s.Orientation != 0 {
		has = append(has, "its orientation")
	}
	for _, kind := range own.Beyond(keeper.Holdings) {
		has = append(has, kind.String())
	}
	return has
}

// reason says what a copy is to its keeper.
func (s standing) reason() string {
	if s.identical {
		return "the same bytes"
	}
	var parts []string
	sizes := morePixelsFirst(s.keeper.Entry, s.own.Entry)
	switch {
	case sizes < 0:
		parts = append(parts, "smaller")
	case sizes > 0 && s.Source == second:
		parts = append(parts, "an enlargement, with no more detail")
	case s.Source == second:
		parts = append(parts, "saved again from the keeper")
	case s.Confirmed:
		parts = append(parts, "the same picture")
	}
	if lacks := s.reversed().facts(); lacks != nil {
		parts = append(parts, "lacks "+english.WordSeries(lacks, "and"))
	}
	if !s.Confirmed {
		parts = append(parts, "not confirmed to be the same picture")
	}
	return strings.Join(parts, "; ")
}
