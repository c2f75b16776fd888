package session

import (
	"context"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// atSignIn reports whether the page offers nothing until someone signs in. One that cannot be read does not.
func (e *env) atSignIn(ctx context.Context) bool {
	web, isWeb := e.surface.(surface.Web)
	if !isWeb {
		return false
	}
	form, _ := web.AccountForm(ctx)
	return form != nil && form.BarsTheWay()
}

// A signInRequest asks for a person while the agent is at a sign-in page. The agent may still act, and leaving the page withdraws it.
type signInRequest struct {
	*env
	page     string          // the path at which a person has been asked, or empty
	declined map[string]bool // the paths at which one resumed the session without signing in
}

// update asks or withdraws, for the whole view that the agent is about to get.
func (r *signInRequest) update(ctx context.Context, view surface.View) error {
	if !r.target.TakeOver.SignIn || r.target.Login != nil || view.Repeated {
		return nil
	}
	switch needed := !r.declined[r.path()] && r.atSignIn(ctx); {
	case needed && r.page == "":
		why := api.Pause{Reason: api.PausedForSignIn, Detail: "the agent is at the sign-in page " + fault.Clip(r.broker.Redact(r.path()), 200)}
		if err := r.recorder.journal.Pause(ctx, r.scope, why); err != nil {
			return err
		}
		r.page = r.path()
		r.tell("needs_sign_in", "this page needs a sign-in, which only a person may do. They have been asked, at "+r.recorder.journal.SessionURL(r.scope)+
			". Tell the user, and observe every few seconds until the session is no longer paused. If you need no sign-in, go to another page")
	case needed:
		r.page = r.path()
	case r.page != "":
		r.page = ""
		return r.recorder.journal.WithdrawSignIn(ctx, r.scope)
	}
	return nil
}

// answered is called once a person has resumed the session.
func (r *signInRequest) answered(ctx context.Context) {
	if r.page != "" && r.atSignIn(ctx) {
		r.declined[r.page], r.declined[r.path()] = true, true
		r.tell("not_signed_in", "a person resumed the session without signing in, and will not be asked again for this page")
	}
	r.page = ""
}
