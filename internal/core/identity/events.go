package identity

// issued is the audit record of a new key, code or sign-in.
type issued struct {
	kind      string
	Actor     Actor `json:"actor"`
	Reach     Reach `json:"reach"`
	ExpiresAt int64 `json:"expires_at"`
}

func (e issued) EventKind() string { return e.kind }

type keyRevoked struct {
	Key Actor `json:"key"`
	By  Actor `json:"by"`
}

func (keyRevoked) EventKind() string { return "key.revoked" }

type ownerSet struct {
	With string `json:"with"`
}

func (ownerSet) EventKind() string { return "owner.set" }

type ownerReset struct{}

func (ownerReset) EventKind() string { return "owner.reset" }
