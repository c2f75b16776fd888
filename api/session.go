package api

// A Session is one sandbox, as people see it.
type Session struct {
	ID       string  `json:"id"`
	Target   string  `json:"target"`
	Actor    string  `json:"actor_id"`
	OpenedAt string  `json:"opened_at"`
	State    string  `json:"state" enum:"running,paused,ended"`
	Paused   *Pause  `json:"paused,omitempty"`
	Ended    *Ending `json:"ended,omitempty"`
}

// A Pause is why a session waits for a person.
type Pause struct {
	Reason string `json:"reason" enum:"captcha,loop,off_course,error,person,question,sign_in"`
	Detail string `json:"detail"`
}

// PausedForSignIn is the one reason for a pause that leaves the agent free to act.
const PausedForSignIn = "sign_in"

// An Ending is why a session ended.
type Ending struct {
	Reason string `json:"reason" enum:"done,duration,idle,actions,error,told_to_stop,rejected,violation"`
	Detail string `json:"detail"`
	// Switch is the kill switch that ended it, if one did.
	Switch string `json:"switch,omitempty"`
	// Shutdown is set if its process is stopping, and no one has stopped the session itself.
	Shutdown bool `json:"-"`
}
