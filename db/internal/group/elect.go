package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature"
)

// smallFamily is the most contents of which every compared pair is remembered.
const smallFamily = 32

func (r *run) electAll() []Group {
	byRoot := make([][]*content, len(r.contents))
	for _, c := range r.contents {
		root := r.familyOf(c)
		byRoot[root] = append(byRoot[root], c)
	}
	families := slices.DeleteFunc(byRoot, func(family []*content) bool {
		return len(family) == 0 || len(family) == 1 && len(family[0].entries) == 1
	})
	groups := make([][]Group, len(families))
	r.each(len(families), func(i int) { groups[i] = r.elect(families[i]) })
	return slices.Concat(groups...)
}

// A candidate is one image in an election.
type candidate struct {
	*records.Entry
	content *content
	last    bool
	rank    int

	signatures []feature.Signature // only in a large family, once read
	matched    bool                // it is linked with some keeper
	copies     []placed            // those that it keeps
}

// A placed image has a keeper.
type placed struct {
	*candidate
	standing standing
}

// An election chooses the keepers of one family.
type election struct {
	*run
	large   bool
	keepers []*candidate // by rank
	latest  *seeker
}

func (r *run) elect(family []*content) []Group {
	var ranked []*candidate
	for _, c := range family {
		for _, e := range c.entries {
			ranked = append(ranked, &candidate{Entry: e, content: c, last: r.Last != nil && r.Last(e.Key)})
		}
	}
	slices.SortFunc(ranked, r.order)
	for i, c := range ranked {
		c.rank = i
	}
	e := election{run: r, large: len(family) > smallFamily}
	if r.AllPairs {
		return e.allPairs(ranked)
	}
	for _, c := range ranked {
		e.place(c, true)
	}
	return e.groups()
}

// order decides between images that each hold all of the other.
func (r *run) order(a, b *candidate) int {
	switch {
	case a.last && !b.last:
		return 1
	case b.last && !a.last:
		return -1
	}
	order := morePixelsFirst(a.Entry, b.Entry)
	if order == 0 && r.Prefer != nil {
		order = r.Prefer(a.Key, b.Key)
	}
	return cmp.Or(order, cmp.Compare(b.Size, a.Size), strings.Compare(a.Key, b.Key))
}

// stand links an image with a keeper, if the caller accepts that.
func (e *election) stand(c, keeper *candidate) (standing, bool) {
	if e.ctx.Err() != nil {
		return standing{}, false
	}
	if e.latest == nil || e.latest.content != c.content {
		e.latest = e.newSeeker(c.content)
		e.latest.crowded = e.large && len(e.keepers) > fewCandidates
		e.latest.thrifty = !e.large
	}
	if !e.mayMatch(c, keeper) {
		return standing{}, false
	}
	l, ok := e.latest.link(keeper.content)
	if !ok || e.Accept != nil && !e.Accept(keeper.Key, c.Key) {
		return standing{}, false
	}
	if e.large && !l.identical {
		e.results.setMatch(pairOf(c.content, keeper.content), match{l.Match, true})
	}
	if !l.Confirmed && l.Distance <= feature.Same {
		_ = e.latest.confirm(keeper.content, &l) // past Same, a link stands without it
	}
	return standing{e.run, c.content, keeper.content, l}, true
}

// mayMatch spares a large family most comparisons of rasters.
func (e *election) mayMatch(c, keeper *candidate) bool {
	if !e.large || c.content == keeper.content {
		return true
	}
	if _, known := e.results.match(pairOf(c.content, keeper.content)); known {
		return true
	}
	if keeper.signatures == nil {
		rows, _ := readAny(keeper.content, e.rows)
		keeper.signatures = rows.Signatures
	}
	return e.latest.mayMatch(keeper.signatures)
}

// objection says why a keeper cannot stand for an image, or is empty if it can.
func (e *election) objection(c, keeper *candidate, s standing) string {
	own := s.objection()
	callers := ""
	if e.Stays != nil {
		callers = e.Stays(keeper.Key, c.Key)
	}
	switch {
	case own != "" && callers != "":
		return own + "; " + callers
	case keeper.last && !c.last:
		return cmp.Or(own, callers, "ranks before the keeper")
	}
	return cmp.Or(own, callers)
}

// place gives an image to the first keeper that holds all of it, or else makes it a
// keeper. If mayUnseat, it then takes the place of those that it holds all of. Their
// copies are placed again, since a copy must match its keeper itself; they unseat
// nobody, so that this ends.
func (e *election) place(c *candidate, mayUnseat bool) {
	var weaker []*candidate
	for _, keeper := range e.keepers {
		s, ok := e.stand(c, keeper)
		if !ok {
			continue
		}
		if e.objection(c, keeper, s) == "" {
			keeper.copies = append(keeper.copies, placed{c, s})
			return
		}
		c.matched = true
		keeper.matched = true
		if mayUnseat && e.objection(keeper, c, s.reversed()) == "" {
			weaker = append(weaker, keeper)
		}
	}
	e.keepers = slices.DeleteFunc(e.keepers, func(k *candidate) bool { return slices.Contains(weaker, k) })
	at, _ := slices.BinarySearchFunc(e.keepers, c, byRank)
	e.keepers = slices.Insert(e.keepers, at, c)
	for _, unseated := range weaker {
		copies := unseated.copies
		unseated.copies = nil
		e.place(unseated, false)
		for _, p := range copies {
			e.place(p.candidate, false)
		}
	}
}

func byRank(a, b *candidate) int { return cmp.Compare(a.rank, b.rank) }

// groups puts each keeper, with its copies, beside the first earlier one that it
// matches and that leads a group.
func (e *election) groups() []Group {
	var leaders []*candidate
	var groups []Group
	for _, keeper := range e.keepers {
		at, s := e.leaderOf(keeper, leaders)
		if at == len(leaders) {
			leaders = append(leaders, keeper)
			groups = append(groups, Group{Keeper: keeper.Key})
		} else {
			reason := cmp.Or(e.objection(keeper, leaders[at], s), "is the keeper of other copies")
			groups[at].Others = append(groups[at].Others, Member{keeper.Key, leaders[at].Key, s.Match, s.Confirmed, reason})
			groups[at].Reason = cmp.Or(groups[at].Reason, e.objection(leaders[at], keeper, s.reversed()))
		}
		slices.SortFunc(keeper.copies, func(a, b placed) int { return byRank(a.candidate, b.candidate) })
		for _, p := range keeper.copies {
			groups[at].Copies = append(groups[at].Copies, p.standing.member(p.candidate, keeper))
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Copies == nil && g.Others == nil })
}

// leaderOf returns the position of the first leader that a keeper matches, or else
// the number of leaders.
func (e *election) leaderOf(keeper *candidate, leaders []*candidate) (int, standing) {
	for i, leader := range leaders {
		if !keeper.matched || !leader.matched {
			continue
		}
		if s, ok := e.stand(keeper, leader); ok {
			return i, s
		}
	}
	return len(leaders), standing{}
}

func (s standing) member(c, keeper *candidate) Member {
	return Member{c.Key, keeper.Key, s.Match, s.Confirmed, cmp.Or(s.objection(), s.reason())}
}

// allPairs lists each pair under the image that holds all of the other, or else
// under the one that ranks first.
func (e *election) allPairs(ranked []*candidate) []Group {
	groups := make([]Group, len(ranked))
	for i, c := range ranked {
		groups[i].Keeper = c.Key
		e.keepers = ranked[:i]
		for _, earlier := range e.keepers {
			worse, better := c, earlier
			s, ok := e.stand(worse, better)
			if ok && better.last == worse.last && s.objection() != "" && s.reversed().objection() == "" {
				worse, better = better, worse
				s, ok = e.stand(worse, better)
			}
			if ok {
				groups[better.rank].Copies = append(groups[better.rank].Copies, s.member(worse, better))
			}
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Copies == nil })
}
