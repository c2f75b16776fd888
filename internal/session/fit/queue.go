package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
)

// Outcomes puts in a result as many outcomes as fit, and counts them all. Those that were verified are the first to be left out.
func Outcomes(r *api.Result, all []api.Outcome) {
	counts := map[string]int{}
	for _, o := range all {
		counts[o.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[state], " ", state))
	}
	summary := "of the writes that you have queued in the last two weeks: " + strings.Join(parts, ", ")
	if all == nil {
		summary = "you have queued no write in the last two weeks"
	}
	room, kept := maxResult-maxForNotices, map[string]bool{}
	for _, verified := range []bool{false, true} {
		for _, o := range all {
			if size := sizeOf(o); (o.State == api.Verified) == verified && size <= room {
				room, kept[o.Effect] = room-size, true
			}
		}
	}
	if r.Queue = slices.DeleteFunc(slices.Clone(all), func(o api.Outcome) bool { return !kept[o.Effect] }); len(r.Queue) < len(all) {
		summary += fmt.Sprintf("; only %d are listed, so ask for any other by its id", len(r.Queue))
	}
	r.Notices = append(r.Notices, fault.Notice{Code: api.NoticeQueue, Message: summary})
}
