package oversight

import (
	"context"
	"strings"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
)

type trailRead struct {
	Session string         `json:"session"`
	By      identity.Actor `json:"by"`
}

func (trailRead) EventKind() string { return "trail.read" }

// EvidenceRead is the audit record of a person seeing a screenshot, a download or the live screen.
type EvidenceRead struct {
	Session string         `json:"session"`
	Handle  string         `json:"handle"`
	By      identity.Actor `json:"by"`
}

// EventKind implements audit.Content.
func (EvidenceRead) EventKind() string { return "evidence.read" }

// Trail returns a session's audit records, and logs that they were read.
func (s *Sessions) Trail(ctx context.Context, person identity.Actor, id string, from int64, limit int) ([]audit.Event, error) {
	if err := s.CheckReach(ctx, person, identity.Audit, id); err != nil {
		return nil, err
	}
	if err := s.c.Log.Record(ctx, person.Tenant, audit.Entry{Content: trailRead{id, person}}); err != nil {
		return nil, err
	}
	return s.c.Log.Events(ctx, person.Tenant, id, from, limit)
}

// Evidence returns a screenshot or a download, and logs that the person saw it.
func (s *Sessions) Evidence(ctx context.Context, person identity.Actor, id, handle string) (item api.Evidence, data []byte, err error) {
	if err := s.CheckReach(ctx, person, identity.Read, id); err != nil {
		return item, nil, err
	}
	if strings.HasPrefix(handle, evidence.Download) { // an approver decides on writes, and needs no file that was only read
		if err := person.Require(identity.Audit); err != nil {
			return item, nil, err
		}
	}
	if item, data, err = s.c.Evidence.Get(ctx, person.Tenant, id, handle); err == nil {
		err = s.c.Log.Record(ctx, person.Tenant, audit.Entry{Content: EvidenceRead{id, handle, person}})
	}
	if err != nil {
		return api.Evidence{}, nil, err
	}
	return item, data, nil
}

// listedDownloads bounds a list, since a page may save files without end. The trail names them all.
const listedDownloads = 1000

// Downloads lists the files that a session stored, newest first. One that has expired is still listed.
func (s *Sessions) Downloads(ctx context.Context, person identity.Actor, id string) ([]api.Evidence, error) {
	if err := s.CheckReach(ctx, person, identity.Audit, id); err != nil {
		return nil, err
	}
	tx := s.c.DB.Read(ctx, person.Tenant)
	records, err := tx.SessionRecordsOfKind(id, "evidence."+evidence.Download, listedDownloads)
	if err != nil {
		return nil, err
	}
	events, err := s.c.Log.Open(tx, records...)
	if err != nil {
		return nil, err
	}
	files := make([]api.Evidence, len(events))
	for i, e := range events {
		if files[i], err = audit.Decode[api.Evidence](e); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// LatestScreenshot returns the handle of a session's newest stored screenshot, or "".
func (s *Sessions) LatestScreenshot(ctx context.Context, tenant, id string) string {
	tx := s.c.DB.Read(ctx, tenant)
	record, err := tx.LatestRecord(id, "evidence."+evidence.Screenshot)
	if err != nil {
		return ""
	}
	events, err := s.c.Log.Open(tx, record)
	if err != nil {
		return ""
	}
	stored, _ := audit.Decode[evidence.Stored](events[0]) // without it there is no handle
	return stored.Handle
}
