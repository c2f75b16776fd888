package stats

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// Describe implements prometheus.Collector.
func (s Stats) Describe(descriptions chan<- *prometheus.Desc) {
	prometheus.DescribeByCollect(s, descriptions)
}

// Collect implements prometheus.Collector, for statistics of all time.
func (s Stats) Collect(metrics chan<- prometheus.Metric) {
	add := func(name, help string, value float64, label ...string) {
		kind := prometheus.GaugeValue
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc("interlock_"+name, help, label[:len(label)/2], nil), kind, value, label[len(label)/2:]...)
	}
	r, w, c := s.Running, s.Waiting, s.Cost
	add("sessions_total", "Sessions opened.", float64(r.Sessions))
	add("sessions_live", "Sessions that live.", float64(r.LiveSessions))
	add("oldest_session_seconds", "Age of the oldest live session.", r.OldestSeconds)
	add("actions_total", "Actions run.", float64(r.Actions))
	for operation, total := range r.Operations {
		add("effects_total", "Effects begun.", float64(total), "operation", operation)
	}
	add("sent_total", "Writes sent.", float64(r.Sent))
	add("verified_total", "Effects verified.", float64(r.Verified))
	for cause, total := range map[string]int64{
		"denial": s.Stopped.Denials, "foreign_destination": s.Stopped.ForeignDestinations, "injected_text": s.Stopped.InjectedText,
		"drift": s.Stopped.Drift, "duplicate": s.Stopped.Duplicates, "rejected": s.Stopped.Rejected,
	} {
		add("stopped_total", "What was stopped; the causes overlap.", float64(total), "cause", cause)
	}
	for need, count := range map[string]int64{"approval": w.Approvals, "unknown": w.Unknown, "mismatch": w.Mismatches} {
		add("waiting", "Effects that need a person.", float64(count), "need", need)
	}
	add("oldest_unresolved_seconds", "Age of the oldest effect in the reconciliation queue.", w.OldestSeconds)
	for unit, value := range map[string]float64{"actions": c.Actions, "seconds": c.Seconds, "reviewer_seconds": c.ReviewerSeconds, "tokens": c.Tokens} {
		add("cost_per_verified", "Mean cost of a verified effect.", value, "unit", unit)
	}
	add("evidence_views_total", "Readings of trails, screenshots and downloads.", float64(c.EvidenceViews))
	add("targets_awaiting_api", "Targets that are automated for want of an API.", float64(len(c.AwaitingAPI)))
}
