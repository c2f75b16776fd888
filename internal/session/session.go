// Package session runs sandboxes for agents. A Host takes every tool call, whichever way it came in.
//
// A session is a few parts around one surface. All input, whoever gives it, goes through the pipeline:
// check, record, act, settle. An input that cannot be recorded does not run.
package session

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"interlock/api"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// A session is one sandbox and the parts that work it. Except where a part says otherwise, only whoever has the turn may use it.
type session struct {
	*env
	camera    *camera
	dialogs   *dialogs
	operation *operation
	writes    *writes
	progress  *progress
	viewer    *viewer
	pipeline  *pipeline
	login     *login
	actions   *actions
	takeOver  *takeOver
	downloads *downloads
	files     *fileReader
	questions *questions
	rereader  *rereader
	replayer  *replayer
}

// An env is what all the parts of a session share.
type env struct {
	scope  authority.Scope
	target *policy.Target
	// inApp is the target as the app that runs now narrows it. Any goroutine may load it.
	inApp   atomic.Pointer[policy.Target]
	broker  *broker.Broker
	gate    *gate.Gate
	surface surface.Surface

	life     *life
	notices  *notices
	recorder *recorder
	storage  pageStorage
	// person has taken over, or is nil.
	person *identity.Actor
	// blockedAssets are the origins that the agent has been told of since its last action.
	blockedAssets []string
}

// newSession returns a session that has no gate and no surface yet. Its turn is the caller's.
func newSession(h *Host, scope authority.Scope, target *policy.Target) *session {
	c := h.core
	e := &env{scope: scope, target: target, broker: broker.New(target), life: newLife(), notices: &notices{}}
	e.inApp.Store(target)
	s := &session{env: e}
	s.dialogs = &dialogs{env: e}
	e.recorder = &recorder{scope: &e.scope, life: e.life, journal: c.Registry.Journal(), pending: s.dialogs.takeRecords}
	s.camera, s.downloads = &camera{env: e}, &downloads{env: e}
	s.files = &fileReader{env: e, downloads: s.downloads}
	s.operation = &operation{env: e, dialogs: s.dialogs, saved: map[string]*policy.Operation{}}
	s.questions, s.rereader = &questions{env: e, shapes: c.Authority.Shapes(), asked: map[string]bool{}}, newRereader(h, e)
	teller := &teller{env: e}
	s.writes = &writes{
		env: e, proposals: c.Proposals, effects: c.Effects, tables: c.Tables, saved: c.Authority.Operations(), operation: s.operation, camera: s.camera,
		teller: teller, rereader: s.rereader, questions: s.questions,
	}
	s.progress = newProgress(e, c, s.operation, s.camera)
	s.viewer = &viewer{env: e, camera: s.camera, writes: s.writes, signIn: &signInRequest{env: e, declined: map[string]bool{}}}
	s.pipeline = &pipeline{env: e, camera: s.camera, viewer: s.viewer, operation: s.operation, progress: s.progress, teller: teller}
	s.replayer = &replayer{env: e, pipeline: s.pipeline, writes: s.writes, dialogs: s.dialogs, camera: s.camera, viewer: s.viewer}
	s.login = &login{env: e, pipeline: s.pipeline, signIns: c.Authority.SignIns()}
	s.takeOver = &takeOver{
		env: e, pipeline: s.pipeline, writes: s.writes, operation: s.operation, viewer: s.viewer, camera: s.camera, downloads: s.downloads,
		dialogs: s.dialogs, typing: typing{env: e}, watchers: map[string]time.Time{}, stopFollowing: func() {},
	}
	s.actions = &actions{
		env: e, sessions: c.Registry, additions: c.Authority.Additions(), pipeline: s.pipeline, writes: s.writes, viewer: s.viewer, camera: s.camera,
		operation: s.operation, progress: s.progress, dialogs: s.dialogs, takeOver: s.takeOver, downloads: s.downloads, files: s.files,
		recovery: &recovery{env: e, pipeline: s.pipeline, camera: s.camera, writes: s.writes},
	}
	return s
}

func (e *env) tenant() string { return e.scope.Actor.Tenant }

// page returns the address that is shown, without its fragment.
func (e *env) page() string {
	shown, _ := e.surface.Location()
	page, _, _ := strings.Cut(shown, "#")
	return page
}

// shownPage is page as an agent or the log may have it.
func (e *env) shownPage() string { return fault.Clip(e.broker.RedactURL(e.page()), 2000) }

func (e *env) path() string { return pathOf(e.page()) }

func pathOf(address string) string {
	u, _ := wire.ParseURL(address) // a blank page has none
	return u.Path
}

// redacted returns an error as an agent or the log may have it.
func (e *env) redacted(err error) *fault.Error {
	if err == nil {
		return nil
	}
	return fault.From(err).Scrubbed(e.broker.Redact)
}

// tell gives the agent a notice with its next result. Any goroutine may call it.
func (e *env) tell(code, message string) { e.notices.add(fault.Notice{Code: code, Message: message}) }

// pause keeps the session from acting until a person resumes it, and returns the fault for the agent. One that cannot be paused ends.
func (e *env) pause(ctx context.Context, reason, detail string) error {
	why := api.Pause{Reason: reason, Detail: e.broker.Redact(detail)}
	if err := e.recorder.journal.Pause(ctx, e.scope, why); err != nil {
		e.life.stop("error", "it could not be paused: "+err.Error())
		return err
	}
	slog.Warn("a session is paused until a person resumes it", "session", e.scope.Session, "reason", reason)
	return registry.PausedFault(e.scope.Session, why)
}

// stopOnPanic is for a deferred call, so that a bug ends one session and not the process.
func (e *env) stopOnPanic() {
	if cause := recover(); cause != nil {
		detail := e.broker.Redact(fmt.Sprint("Interlock failed: ", cause))
		slog.Error(detail, "session", e.scope.Session, "stack", string(debug.Stack()))
		e.life.stop("error", detail)
	}
}

// violated ends the session, because a secret's placeholder has left its place. Any goroutine may call it.
func (e *env) violated(cause *fault.Error) {
	e.life.cancel(stopReason{api.Ending{Reason: "violation", Detail: cause.Message}, cause})
}
