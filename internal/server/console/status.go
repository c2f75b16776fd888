package console

import (
	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

// A status is an effect's state in a person's words.
type status struct{ Label, Tone string }

func statusOf(e inbox.Item) status {
	switch {
	case e.State == api.Requested:
		return status{"Waiting for approval", "wait"}
	case e.State == api.Authorized:
		return status{"Approved ahead", "quiet"}
	case e.Reason == "used":
		return status{"Approved ahead; all sent", "quiet"}
	case e.CameBack():
		return status{"Changed; needs approval again", "bad"}
	case e.State == api.Queued && e.Approval == api.Approved:
		return status{"Approved; waiting to be sent", "wait"}
	case e.State == api.Queued:
		return status{"Queued; waiting for approval", "wait"}
	case e.State == api.Staged && e.Ahead != "" && !e.Record.Committed:
		return status{"Held; approved ahead", "quiet"}
	case e.State == api.Prepared:
		return status{"Being filled in", "quiet"}
	case e.State == api.Committing, e.State == api.Staged && e.Approval == api.Approved:
		return status{"Sending", "wait"}
	case e.State == api.Staged && e.Approval == api.ApprovalNone:
		return status{"Held; needs no approval", "quiet"}
	case e.State == api.Staged && e.Record.LikelyReads():
		return status{"A read; waiting for you", "wait"}
	case e.State == api.Passed:
		return status{"Let through as a read", "quiet"}
	case e.State == api.Staged:
		return status{"Waiting for approval", "wait"}
	case e.State == api.Unknown && e.Readback == api.ReadbackPending && answerIsBad(e.Response):
		return status{"Sent; the app gave an error; checking", "bad"}
	case e.State == api.Unknown && e.Readback == api.ReadbackPending:
		return status{"Sent; checking", "wait"}
	case e.State == api.Unknown && e.Reason == "refused":
		return status{"Refused by the app", "bad"}
	case e.State == api.Unknown && e.Reason == "app_failed":
		return status{"Sent; the app failed", "bad"}
	case e.State == api.Unknown:
		return status{"Sent; not confirmed", "wait"}
	case e.State == api.Escalated:
		return status{"Sent; needs checking", "bad"}
	case e.State == api.Verified && e.Kind == string(change.Consent):
		return status{"Allowed; nothing sent", "quiet"}
	case e.State == api.Verified && e.VerifiedBy == "person":
		return status{"Confirmed by a person", "good"}
	case e.State == api.Verified && e.VerifiedBy == "reread":
		return status{"Verified by rereading", "good"}
	case e.State == api.Verified:
		return status{"Verified at the source", "good"}
	case e.State == api.Compensated:
		return status{"Undone", "quiet"}
	case e.Reason == "rejection_lifted":
		return status{"Rejected; may be tried again", "quiet"}
	case e.Approval == api.Rejected:
		return status{"Rejected", "bad"}
	case e.Reason == api.SentBack:
		return status{"Sent back to the agent", "quiet"}
	case e.Reason == string(fault.SwitchedOff):
		return status{"Stopped by a switch; not sent", "bad"}
	case e.State == api.Denied && e.Sent != api.SentNo:
		return status{"Sent; did not take effect", "bad"}
	case e.State == api.Denied:
		return status{"Denied; not sent", "bad"}
	case e.Reason == "superseded", e.Reason == "discarded":
		return status{"Dropped by the agent; not sent", "quiet"}
	}
	return status{"Expired; not sent", "quiet"}
}
