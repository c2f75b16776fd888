package console

import (
	"interlock/internal/core/effect"
)

// A status is an effect's state in a person's words.
type status struct{ Label, Tone string }

func statusOf(e *effect.Effect) status {
	switch {
	case e.State == effect.Requested:
		return status{"Waiting for approval", "wait"}
	case e.State == effect.Authorized:
		return status{"Approved ahead", "good"}
	case e.Reason == "used":
		return status{"Approved ahead; all sent", "quiet"}
	case e.State == effect.Staged && e.Ahead != "" && !e.Asked:
		return status{"Held; approved ahead", "quiet"}
	case e.State == effect.Prepared:
		return status{"Being filled in", "quiet"}
	case e.State == effect.Committing, e.State == effect.Staged && e.Approval == effect.Approved:
		return status{"Sending", "wait"}
	case e.State == effect.Staged && e.Approval == effect.ApprovalNone:
		return status{"Held; needs no approval", "quiet"}
	case e.State == effect.Staged:
		return status{"Waiting for approval", "wait"}
	case e.State == effect.Unknown && e.Readback == effect.ReadbackPending:
		return status{"Sent; checking", "wait"}
	case e.State == effect.Unknown:
		return status{"Sent; not confirmed", "wait"}
	case e.State == effect.Escalated:
		return status{"Sent; needs checking", "bad"}
	case e.State == effect.Verified && e.VerifiedBy == "person":
		return status{"Confirmed by a person", "good"}
	case e.State == effect.Verified:
		return status{"Verified at the source", "good"}
	case e.State == effect.Compensated:
		return status{"Undone", "quiet"}
	case e.Approval == effect.Rejected:
		return status{"Rejected", "bad"}
	case e.State == effect.Denied && e.Sent != effect.SentNo:
		return status{"Sent; did not take effect", "bad"}
	case e.State == effect.Denied:
		return status{"Denied; not sent", "bad"}
	}
	return status{"Expired; not sent", "quiet"}
}
