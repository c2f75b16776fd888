package search

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"time"

	"interlock/internal/storage/store"
)

const (
	// timeLimit is how long a search goes on before it answers with what it has.
	timeLimit = 5 * time.Second
	// Enough is how many matches a search counts, unless a later page is asked for.
	Enough = 1000
	// maxWorkers leaves a connection to the store for everything else.
	maxWorkers = 3
)

// A Page is one page of what a search found.
type Page[T any] struct {
	Items []T
	// Total counts the matches on all pages.
	Total int
	// SearchedTo is 0 if the search looked at everything. If not, it left out all from before this time, in Unix milliseconds.
	SearchedTo int64
}

// Run searches a period piece by piece, newest first, until it has enough matches or runs out of time.
//
// Cut returns where the newest piece of a period begins, which is the period's own beginning for the last piece.
// Look returns a piece's matches, newest first. Several run at once.
func Run[T any](period store.Period, enough int, cut func(store.Period) (int64, error), look func(store.Period) ([]T, error)) (Page[T], error) {
	var all Page[T]
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	for deadline, more := time.Now().Add(timeLimit), true; more; {
		if len(all.Items) >= enough || time.Now().After(deadline) {
			all.SearchedTo = period.Until
			break
		}
		found, errs := make([][]T, workers), make([]error, workers)
		var looking sync.WaitGroup
		for i := 0; i < workers && more; i++ {
			piece := period
			if piece.Since, errs[i] = cut(period); errs[i] != nil {
				break
			}
			looking.Go(func() { found[i], errs[i] = look(piece) })
			period.Until, more = piece.Since, piece.Since > period.Since
		}
		looking.Wait()
		if err := cmp.Or(errs...); err != nil {
			return Page[T]{}, err
		}
		all.Items = append(all.Items, slices.Concat(found...)...)
	}
	all.Total = len(all.Items)
	return all, nil
}

// Slice returns up to limit items from offset on. A limit of 0 is none.
func Slice[T any](items []T, limit, offset int) []T {
	items = items[min(offset, len(items)):]
	return items[:min(cmp.Or(limit, len(items)), len(items))]
}
