// Package paging pages a list of which a caller may see only some entries.
package paging

import "interlock/internal/fault"

// Page returns up to limit items from offset on, and how many there are in all. A limit of 0 is none.
//
// Load returns a NotFound fault for an entry that the caller may not see. If list already leaves those out,
// count gives the total. If not, count is nil, and the whole list is read.
func Page[Entry, Item any](limit, offset int, list func(limit, offset int) ([]Entry, error), load func(Entry) (Item, error), count func() (int, error)) (page []Item, total int, err error) {
	if count != nil {
		entries, err := list(limit, offset)
		if err == nil {
			page, err = Visible(entries, load)
		}
		if err == nil {
			total, err = count()
		}
		return page, total, err
	}
	const batch = 500
	for read := 0; ; read += batch {
		entries, err := list(batch, read)
		if err != nil {
			return nil, 0, err
		}
		items, err := Visible(entries, load)
		if err != nil {
			return nil, 0, err
		}
		for _, item := range items {
			if total++; total > offset && (limit == 0 || len(page) < limit) {
				page = append(page, item)
			}
		}
		if len(entries) < batch {
			return page, total, nil
		}
	}
}

// Visible loads entries, and leaves out those for which load returns a NotFound fault.
func Visible[Entry, Item any](entries []Entry, load func(Entry) (Item, error)) (items []Item, err error) {
	for _, entry := range entries {
		if item, err := load(entry); err == nil {
			items = append(items, item)
		} else if !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	return items, nil
}
