package policy

import (
	"maps"
	"strings"
	"testing"

	"interlock/internal/change/shape"
)

// verdictOn takes a line as request does. A body that starts as JSON does is sent as JSON, with + for a space.
func verdictOn(t *testing.T, target *Target, line string, s Situation) Verdict {
	t.Helper()
	r := request(t, line)
	if body := string(r.Body); body != "" && !strings.Contains(body, "=") {
		r.Body = []byte(strings.ReplaceAll(body, "+", " "))
		r.Header.Set("Content-Type", "application/json")
	}
	s.Acting = true
	return target.Decide(r, r.Change(), s).Verdict
}

func TestOnlyWhatAProtocolDefinesAsAReadPasses(t *testing.T) {
	target := load(t, shopWith(2, "requests: [{match: POST /audited, then: hold}]")).For(Who{}, Write)
	for line, want := range map[string]Verdict{
		`POST /any {"query":"{a}","variables":{"id":4},"operationName":null}`:                  Pass,
		`POST /any [{"query":"{a}"},{"query":"query+B{b}"}]`:                                   Pass,
		`POST /any [{"query":"{a}"},{"query":"mutation{b}"}]`:                                  Hold,
		`POST /any {"query":"query+A{a}+mutation+B{b}","operationName":"A"}`:                   Hold,
		`POST /any {"query":"{a}","query":"mutation{b}"}`:                                      Hold,
		`POST /any {"query":"{a}","extensions":{"persistedQuery":{"version":1}}}`:              Hold,
		`POST /any {"query":"{a}","name":"Mine"}`:                                              Hold,
		`POST /any {"query":"birch"}`:                                                          Hold,
		`POST /any {"query":"{typed}"}`:                                                        Hold,
		`POST /any?documentId=7 {"query":"{a}"}`:                                               Hold,
		`POST /any {"query":"{a}"} X-HTTP-Method-Override:DELETE`:                              Hold,
		`POST /any query={a}`:                                                                  Hold,
		`PUT /any {"query":"{a}"}`:                                                             Hold,
		`POST /rows/7/delete {"query":"{a}"}`:                                                  Hold,
		`POST /rows/7/delete?csrf_token=a1 {"query":"{a}"}`:                                    Hold,
		`POST /audited {"query":"{a}"}`:                                                        Hold,
		`GET /any?query=mutation{b}`:                                                           Hold,
		`PROPFIND /files`:                                                                      Pass,
		`PROPPATCH /files`:                                                                     Hold,
		`POST /batch [{"method":"GET","url":"/rows"}]`:                                         Pass,
		`POST /batch [{"method":"GET","url":"/rows"},{"method":"GET","url":"/rows/7/delete"}]`: Hold,
		`POST /socket.io/?EIO=4 2`:                                                             Pass,
		`POST /socket.io/?EIO=4 42["save"]`:                                                    Hold,
		`POST /rows/7/delete?EIO=4 2`:                                                          Hold,
	} {
		if got := verdictOn(t, target, line, Situation{Typed: func(document string) bool { return document == "{typed}" }}); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestARememberedShapeCoversOnlyItsOwnKind(t *testing.T) {
	remembered, rules := map[string]Addition{}, []ShapeRule{}
	long := strings.Repeat("a", 200)
	for line, then := range map[string]string{
		"POST /app action=search&q=a": OnlyReads, "POST /app action=finish": AfterSave, "POST /app action=ping": AlwaysDrop,
		"POST /audited action=search": OnlyReads, "POST /long action=read" + long + "&__VIEWSTATE=1": OnlyReads,
	} {
		rule := ShapeRule{shape.Of(request(t, line).Change()).Shapes()[0], then}
		remembered[line], rules = Addition{Shape: &rule}, append(rules, rule)
	}
	text := shopWith(2, "requests: [{match: POST /audited, then: hold}]")
	exported, err := ShapesAsPolicy(map[string][]ShapeRule{"shop": rules})
	if err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]*Target{
		"remembered": load(t, text).For(Who{}, Write).With(maps.All(remembered)),
		"exported":   load(t, text+strings.TrimPrefix(string(exported), "targets:\n  shop:\n")).For(Who{}, Write),
	} {
		for line, want := range map[string][2]Verdict{ // at any time, and after a save
			"POST /app action=search&q=birch":                   {Pass, Pass},
			"POST /app action=save&q=birch":                     {Hold, Hold},
			"POST /app action=search&q=;DROP+TABLE+users":       {Hold, Hold},
			"POST /app action=finish":                           {Hold, Pass},
			"POST /app action=ping":                             {Drop, Drop},
			"POST /audited action=search":                       {Hold, Hold},
			"POST /long action=read" + long + "&__VIEWSTATE=2":  {Pass, Pass},
			"POST /long action=write" + long + "&__VIEWSTATE=1": {Hold, Hold},
		} {
			if got := [2]Verdict{verdictOn(t, target, line, Situation{}), verdictOn(t, target, line, Situation{AfterSave: true})}; got != want {
				t.Errorf("%s, %.60s: got %s, want %s", name, line, got, want)
			}
		}
	}
}

func TestAGuessPassesOnlyInAShowingRound(t *testing.T) {
	target := load(t, shopWith(2, "")).For(Who{}, Write)
	for line, inRound := range map[string]Verdict{"POST /app action=search": Pass, "POST /app action=delete": Hold, "POST /app a=1": Hold} {
		if usual, got := verdictOn(t, target, line, Situation{}), verdictOn(t, target, line, Situation{Round: true, TakenOver: true}); usual != Hold || got != inRound {
			t.Errorf("%s: got %s, and %s in a round", line, usual, got)
		}
	}
}

func TestASignInsRedirectIsHeldIfItsAddressWrites(t *testing.T) {
	target := load(t, shopWith(2, "")).For(Who{}, Write)
	for line, want := range map[string]Verdict{"GET /home?csrf_token=a1": Pass, "GET /rows/7/delete": Hold, "GET /rows/7/delete?csrf_token=a1": Hold} {
		if got := verdictOn(t, target, line, Situation{SignInRedirect: true, Chosen: true, TakenOver: true}); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAProfileOpensNoSocketAndPassesNoReadByProtocol(t *testing.T) {
	target := load(t, shopWith(2, "")).For(Who{}, Write)
	const socket, query = "GET /live a=1 Upgrade:websocket", `POST /any {"query":"{a}"}`
	for _, want := range []map[string]Verdict{{socket: Pass, query: Pass}, {socket: Drop, query: Hold}} {
		for line, verdict := range want {
			if got := verdictOn(t, target, line, Situation{}); got != verdict {
				t.Errorf("%s, strict %t: got %s, want %s", line, target.Strict(), got, verdict)
			}
		}
		target.profile = &profile{}
	}
}
