package core_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestDataExpiresByClassUnlessItIsHeld(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		ctx := t.Context()
		_, err := r.Inbox.Approve(ctx, person, r.held.ID, "digest", nil)
		check(t, err)
		sessions := map[string]string{"unresolved": r.held.SessionID}
		for _, name := range []string{"plain", "incident"} {
			scope, err := r.newSession(ctx)
			check(t, err)
			sessions[name] = scope.Session
		}
		for _, id := range sessions {
			_, err := r.Evidence.Put(ctx, "local", id, api.Evidence{Handle: "screenshot_1"}, []byte("pixels"), func(*store.Tx) error { return nil })
			check(t, errors.Join(err, r.Stopper.EndSession(ctx, "local", id, api.Ending{Reason: "done"})))
		}
		_, err = r.Incidents.Declare(ctx, person, sessions["incident"], "")
		check(t, err)

		after := func(days int, want map[string]string) {
			t.Helper()
			r.Ahead.Store(int64(days) * int64(24*time.Hour))
			check(t, r.Retention.Expire(ctx, r.Now()))
			for name, id := range sessions {
				var kept []string
				if _, err := os.Stat(filepath.Join(r.Evidence.Dir, "local", id, "screenshot_1")); err == nil {
					kept = append(kept, "file")
				}
				if _, err := r.DB.Read(ctx, "local").DataKey(id, evidence.Screenshot); err == nil {
					kept = append(kept, "key")
				}
				if events, _ := r.Log.Events(ctx, "local", id, 0, 1); !events[0].Erased {
					kept = append(kept, "records")
				}
				if wanted, listed := want[name]; strings.Join(kept, " ") != wanted && listed || !listed && len(kept) != 3 {
					t.Errorf("after %d days, %s has %q", days, name, kept)
				}
			}
			if reports, err := r.Log.Verify(ctx, "", nil); err != nil || reports[0].Problem != "" {
				t.Errorf("after %d days: %v, %v", days, reports, err)
			}
		}
		after(29, nil)
		after(31, map[string]string{"plain": "records"})
		if _, err := r.Authority.SetRetention(ctx, person, authority.Retention{Screenshots: 29, Downloads: 30, Records: 90}); err == nil {
			t.Error("a retention of 29 days was accepted")
		}
		_, err = r.Authority.SetRetention(ctx, person, authority.Retention{Screenshots: 30, Downloads: 30, Records: 100})
		check(t, err)
		after(91, map[string]string{"plain": "records"})
		after(101, map[string]string{"plain": ""})
		_, err = r.Authority.Incidents().Close(ctx, person, sessions["incident"], "a case")
		check(t, err)
		after(101, map[string]string{"plain": "", "incident": ""})
	})
}
