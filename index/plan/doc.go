// Package plan orders the layers of a query model by their predicted cost, after
// H. Eidenberger and C. Breiteneder, "Performance-Optimized Feature Ordering in
// Content-Based Image Retrieval".
//
// A [Tally] keeps the order-distribution arrays, which predict how many images
// one layer passes. A relationship model says how far two layers reject the same
// images. A [Planner] then minimises the paper's equation 1, the sum over the
// layers of the cost of one distance times the images examined. The order changes
// the time of a query, never its result.
package plan
