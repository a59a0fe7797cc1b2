package plan

import (
	"sync"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// A Cost is the nanoseconds that a layer takes for one image: the paper's p. It
// has two values, as the first layer reads its column in order and the others
// pick from theirs.
type Cost struct{ First, Later float64 }

// Costs are measured as queries run. The zero value is ready, and safe for
// concurrent use.
type Costs struct {
	mu       sync.Mutex
	measured map[string]*[2]average
}

// An average forgets old measurements as new ones come.
type average struct{ nanoseconds, images float64 }

// guessWeight is how many images a guess from the size of a value counts as.
const guessWeight = 2000

func (a average) or(guess float64) float64 {
	return (a.nanoseconds + guess*guessWeight) / (a.images + guessWeight)
}

// Of returns a feature's cost.
func (c *Costs) Of(f feature.Feature) Cost {
	c.mu.Lock()
	defer c.mu.Unlock()
	var measured [2]average
	if m := c.measured[f.Name()]; m != nil {
		measured = *m
	}
	guess := 1.5 + float64(f.Size())/25
	return Cost{measured[0].or(guess), measured[1].or(1.5 * guess)}
}

// Observe learns from one query.
func (c *Costs) Observe(layers []index.Layer, work []index.Work) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.measured == nil {
		c.measured = map[string]*[2]average{}
	}
	for i, w := range work {
		name := layers[i].Feature.Name()
		if c.measured[name] == nil {
			c.measured[name] = new([2]average)
		}
		a, took := &c.measured[name][min(i, 1)], float64(w.Time)
		if a.images > guessWeight {
			// A goroutine that was paused says nothing about the feature.
			took = min(took, 3*float64(w.Examined)*a.nanoseconds/a.images)
		}
		const memory = 0.99
		*a = average{memory*a.nanoseconds + took, memory*a.images + float64(w.Examined)}
	}
}
