package console

import (
	"cmp"
	"fmt"
	"strings"

	"interlock/api"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

// An explanation is a cause in an approver's words. Technical is what was recorded, where that was written for a programmer.
type explanation struct{ Text, Technical string }

// plainReasons stand in for the causes that quote a network error, a query or a condition of the policy.
var plainReasons = map[string]string{
	string(fault.Unreachable):        "The app, or the records that it is checked against, could not be reached.",
	string(fault.AlreadySo):          "The record already has these values, so nothing was sent.",
	string(fault.PreconditionFailed): "The app's records were not as this operation requires, so it was not sent.",
	string(fault.Internal):           "Something went wrong inside Interlock.",
	"not_sent":                       "The connection failed before anything was sent.",
	"no_answer":                      "The write may have arrived, but no answer came.",
	"readback_mismatch":              "It was sent, but reading the app's records back did not confirm it.",
}

var endings = map[string]string{
	"done": "finished", "duration": "out of time", "idle": "left idle", "actions": "out of actions", "error": "it failed",
	"told_to_stop": "told to stop", api.Rejected: "a write was rejected", "violation": "it broke a rule",
}

// ending says why a session ended.
func ending(reason string) string { return cmp.Or(endings[reason], words(reason)) }

// codes puts words for the codes that agents are given in messages.
var codes = func() *strings.Replacer {
	pairs := []string{api.Staged, "held", api.Unknown, "sent and not confirmed", "switched_off", "switched off", "session_ended", "its session ended"}
	for code, text := range endings {
		pairs = append(pairs, "("+code+")", "("+text+")")
	}
	return strings.NewReplacer(pairs...)
}()

func explainReason(reason, detail string) explanation {
	if plain, known := plainReasons[reason]; known {
		return explanation{plain, detail}
	}
	if reason == string(fault.SessionEnded) || reason == string(fault.Conflict) { // others may quote a person or the app
		detail = codes.Replace(detail)
	}
	return explanation{Text: detail}
}

func explainFault(f *fault.Error) explanation { return explainReason(string(f.Code), f.Message) }

// explain says why an item is as it is.
func explain(item inbox.Item) explanation {
	e := explainReason(item.Reason, item.Detail)
	switch {
	case item.Reason == "rejection_lifted":
		e.Text += " That has been lifted: the agent may try it again, and it will need approval."
	case item.State == api.Passed && item.Sent == api.SentMaybe:
		e = explanation{"A person let it through as a read, but no answer came.", item.Detail}
	case item.Record != nil && item.Record.Unresolved() && item.Reason != "refused" && item.Reason != "app_failed" && answerIsBad(item.Response):
		e.Text = strings.TrimSpace(answerOf(item.Response) + " " + e.Text)
	}
	return e
}

func answerIsBad(r *api.Response) bool { return r != nil && (r.Refused || r.Status >= 400) }

// answerOf says what the app made of a write, so that no one need know what a status means.
func answerOf(r *api.Response) string {
	text := fmt.Sprintf("The app answered (HTTP %d).", r.Status)
	if r.Refused {
		text = fmt.Sprintf("The app refused it (HTTP %d).", r.Status)
	} else if answerIsBad(r) {
		text = fmt.Sprintf("The app failed (HTTP %d).", r.Status)
	}
	if r.Message != "" {
		text += " It said: “" + r.Message + "”"
	}
	return text
}
