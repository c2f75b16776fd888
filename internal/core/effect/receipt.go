package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"golang.org/x/mod/sumdb/note"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
)

// A Statement is what a receipt attests.
type Statement struct {
	Effect         string             `json:"effect"`
	State          string             `json:"state"`
	VerifiedBy     string             `json:"verified_by,omitempty"`
	Tenant         string             `json:"tenant"`
	Session        string             `json:"session"`
	Actor          identity.Actor     `json:"actor"`
	User           *identity.Actor    `json:"user,omitempty" doc:"For whom the actor acted"`
	ByHand         *identity.Actor    `json:"by_hand,omitempty" doc:"The person who made the write, having taken over"`
	Target         string             `json:"target"`
	Account        string             `json:"account,omitempty"`
	Operation      string             `json:"operation,omitempty"`
	OperationID    string             `json:"operation_id,omitempty"`
	Params         map[string]any     `json:"params,omitempty"`
	Summary        string             `json:"summary"`
	Subject        *api.Subject       `json:"subject,omitempty"`
	Changes        []api.Change       `json:"changes,omitempty" doc:"As sent"`
	Purpose        string             `json:"purpose,omitempty" doc:"The agent's own words"`
	ProposalDigest string             `json:"proposal_digest"`
	SentDigest     string             `json:"sent_digest"`
	PolicyRevision string             `json:"policy_revision"`
	Release        string             `json:"release"`
	Unsealed       bool               `json:"unsealed,omitempty" doc:"The browser ran with no sandbox, so it could have gone round the gate"`
	Fingerprint    string             `json:"interface_fingerprint"`
	ApprovedIn     string             `json:"approved_in,omitempty" doc:"The table whose digest the approval names"`
	Compensates    string             `json:"compensates,omitempty"`
	CompensatedBy  string             `json:"compensated_by,omitempty"`
	Approval       *approval.Decision `json:"approval,omitempty"`
	Edits          []change.NamedEdit `json:"edits,omitempty" doc:"The approver's, each with its field's name and both values"`
	Response       *change.Response   `json:"response,omitempty"`
	Readback       Finding            `json:"readback"`
	Reconciliation *approval.Decision `json:"reconciliation,omitempty"`
	Audit          audit.Place        `json:"audit"`
}

// A Finding is what the readback saw.
type Finding struct {
	Result  string      `json:"result"`
	Query   string      `json:"query,omitempty"`
	Expect  string      `json:"expect,omitempty"`
	Added   []any       `json:"added,omitempty"`
	Changed []any       `json:"changed,omitempty"`
	Reread  *api.Reread `json:"reread,omitempty"`
}

// A Receipt is a statement and its signature.
type Receipt struct {
	Statement Statement `json:"receipt"`
	Signed    string    `json:"signed" doc:"The statement as one line of JSON, in a signed note (Ed25519)"`
	PublicKey string    `json:"public_key" doc:"The note's verifier key"`
}

// Receipt attests the present state of an effect that has been sent.
func (rd *Reader) Receipt(ctx context.Context, person identity.Actor, id string) (*Receipt, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	tx := rd.records.db.Read(ctx, person.Tenant)
	e, err := rd.Show(ctx, person, id)
	switch {
	case err != nil:
		return nil, err
	case e.Erased():
		return nil, fault.New(fault.NotFound, "the content of effect %s has been erased", id).Next("Only its outcome is left.")
	case e.State == api.Passed:
		return nil, fault.New(fault.Conflict, "effect %s was let through as a read, so it has no receipt", id).Next("The session's trail has who let it through.")
	case e.Sending == nil && e.Sent != api.SentNo:
		return nil, fault.New(fault.Conflict, "effect %s was restored from a backup that does not know what was sent, so it has no receipt", id).Next("The old store may have one.")
	case e.Sending == nil:
		return nil, fault.New(fault.Conflict, "effect %s has not been sent, so it has no receipt", id).Next("Look at the effect itself.")
	}
	view := rd.View(e)
	r := &Receipt{Statement: Statement{
		Subject: view.Subject, Changes: view.Changes, Purpose: e.Purpose,
		Effect: e.ID, State: e.State, VerifiedBy: e.VerifiedBy, Tenant: e.tenant, Session: e.SessionID, Actor: e.Scope.Actor, User: e.Scope.User, ByHand: e.Write.ByHand,
		Target: e.Scope.Target, Account: e.Scope.Account, Operation: e.Operation, OperationID: e.OperationID, Params: e.Sending.Params,
		Summary: view.Summary, ProposalDigest: e.Write.Digest, SentDigest: e.Sending.Digest, PolicyRevision: e.Scope.Revision,
		Release: e.Scope.Release, Approval: e.Decision, Response: e.Sending.Response, Reconciliation: e.Reconciliation,
		Readback:    Finding{Result: e.Readback, Query: e.Sending.Query, Expect: e.Postcondition, Added: e.Sending.Added, Changed: e.Sending.Changed, Reread: e.Sending.Reread},
		Fingerprint: e.Write.Fingerprint, ApprovedIn: e.TableID, Compensates: e.Compensates, CompensatedBy: e.CompensatedBy, Unsealed: e.Scope.Unsealed(),
	}}
	if e.Decision != nil {
		r.Statement.Edits = change.NameEdits(e.Decision.Edits, e.Write.Fields)
	}
	if r.Statement.Audit, err = rd.records.log.Prove(tx, e.RecordSeq); err != nil {
		return nil, err
	}
	signer, err := rd.records.keys.Identity(tx, false)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(r.Statement)
	if err != nil {
		return nil, err
	}
	signed, err := note.Sign(&note.Note{Text: string(text) + "\n"}, signer.Signer)
	r.Signed, r.PublicKey = string(signed), signer.PublicKey
	return r, err
}

// OpenReceipt checks a receipt with nothing but a public key, and returns what it
// attests. With no key it takes the receipt's own, which shows only that it is whole.
func OpenReceipt(data []byte, publicKey string) (*Receipt, error) {
	invalid := func(format string, args ...any) error {
		return fault.New(fault.InvalidInput, "the receipt is not valid: "+format, args...).Next("Do not rely on it. Get it again from the Interlock that issued it.")
	}
	var file struct {
		Statement json.RawMessage `json:"receipt"`
		Signed    string          `json:"signed"`
		PublicKey string          `json:"public_key"`
	}
	if err := json.Unmarshal(data, &file); err != nil || file.Signed == "" {
		return nil, invalid("it is not the JSON of a signed receipt")
	}
	r := &Receipt{Signed: file.Signed, PublicKey: cmp.Or(publicKey, file.PublicKey)}
	verifier, err := note.NewVerifier(r.PublicKey)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%q is not a public key", fault.Clip(r.PublicKey, 100)).Next("Use what `interlock audit key` prints.")
	}
	signed, err := note.Open([]byte(file.Signed), note.VerifierList(verifier))
	if err != nil {
		return nil, invalid("it does not carry that key's signature")
	}
	var readable, attested any
	if errors.Join(json.Unmarshal(file.Statement, &readable), json.Unmarshal([]byte(signed.Text), &attested), json.Unmarshal([]byte(signed.Text), &r.Statement)) != nil ||
		!reflect.DeepEqual(readable, attested) {
		return nil, invalid("its readable part differs from what was signed")
	}
	if err := r.Statement.Audit.Check(verifier); err != nil {
		return nil, invalid("%v", err)
	}
	return r, nil
}
