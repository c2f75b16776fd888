package console

import (
	"net/http"

	"interlock/internal/core/identity"
	"interlock/internal/report/stats"
)

// A chart is one count for each day, as bars of at most chartHeight.
type chart struct {
	Title, Class, From, To string
	Most                   int64
	Bars                   []bar
}

type bar struct {
	Date         string
	Count        int64
	X, Y, Height int64
}

const chartHeight = 60

func chartOf(title, class string, days []stats.Day, count func(stats.Day) int64) chart {
	c := chart{Title: title, Class: class, From: days[0].Date, To: days[len(days)-1].Date}
	for _, day := range days {
		c.Most = max(c.Most, count(day))
	}
	for i, day := range days {
		height := max(1, count(day)*chartHeight/max(c.Most, 1))
		c.Bars = append(c.Bars, bar{day.Date, count(day), int64(i) * 10, chartHeight - height, height})
	}
	return c
}

func (c *Console) dashboard(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	s, err := c.Stats.Of(r.Context(), actor, 30)
	if err != nil {
		return err
	}
	render(w, http.StatusOK, "dashboard.html", frame{Title: "Dashboard", Actor: actor, Section: "dashboard", Wide: true, Body: map[string]any{"Stats": s, "Charts": []chart{
		chartOf("Sessions", "accent", s.Daily, func(d stats.Day) int64 { return d.Sessions }),
		chartOf("Verified effects", "good", s.Daily, func(d stats.Day) int64 { return d.Verified }),
		chartOf("Denials", "bad", s.Daily, func(d stats.Day) int64 { return d.Denials }),
	}}})
	return nil
}
