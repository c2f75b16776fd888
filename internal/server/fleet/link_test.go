package fleet

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

type wire func(*http.Request) (*http.Response, error)

func (w wire) RoundTrip(r *http.Request) (*http.Response, error) { return w(r) }

func TestAnOrderIsSecretAndRunsOnceWhereItWasSent(t *testing.T) {
	place := storetest.Place{Dir: t.TempDir()}
	db := place.Open(t)
	keys, err := keyring.Open(t.Context(), filepath.Join(place.Dir, "master.key"), db)
	for _, session := range []string{"s_1", "s_2"} {
		if err == nil {
			err = db.Write(t.Context(), "a", func(tx *store.Tx) error {
				_, err := keys.Writer(tx, session, keyring.Records)
				return err
			})
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	var carriedOut []string
	deliver := func(to *link, path string, header http.Header, body []byte) *httptest.ResponseRecorder {
		mux, w, r := http.NewServeMux(), httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path, bytes.NewReader(body))
		mux.HandleFunc(Route, func(w http.ResponseWriter, r *http.Request) {
			var order string
			if reply, ok := to.accept(w, r, &order); ok {
				carriedOut = append(carriedOut, order)
				reply("secret answer")
			}
		})
		r.Header = header
		mux.ServeHTTP(w, r)
		return w
	}
	sender, owner := newLink(db, keys, "http://sender"), newLink(db, keys, "http://owner")
	var first []byte
	sender.client.Transport = wire(func(r *http.Request) (*http.Response, error) {
		if first != nil { // the second order gets the first one's answer
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(first))}, nil
		}
		body, _ := io.ReadAll(r.Body)
		deliver(newLink(db, keys, "http://other"), r.URL.Path, r.Header, body)
		deliver(newLink(db, keys, "http://owner"), r.URL.Path, r.Header, append(bytes.Clone(body), 0))
		deliver(owner, "/peer/a/s_2", r.Header, body)
		deliver(owner, "/peer/b/s_1", r.Header, body)
		deliver(owner, r.URL.Path, http.Header{}, []byte(`"plain"`))
		w := deliver(owner, r.URL.Path, r.Header, body)
		deliver(owner, r.URL.Path, r.Header, body)
		if first = bytes.Clone(w.Body.Bytes()); bytes.Contains(append(body, first...), []byte("secret")) {
			t.Error("the wire can be read")
		}
		return w.Result(), nil
	})
	var answer string
	session := store.Session{ID: "s_1", Node: "http://owner"}
	if err := sender.ask(t.Context(), "a", session, "secret order", &answer); err != nil || answer != "secret answer" || len(carriedOut) != 1 {
		t.Errorf("got %q and %v, having carried out %q", answer, err, carriedOut)
	}
	if sender.ask(t.Context(), "a", session, "another", &answer) == nil {
		t.Error("an old answer was taken for a new one")
	}
	if owner.punch(fmt.Sprint(time.Now().Add(-2*ticketLife).Unix(), " unused")) {
		t.Error("an old ticket was taken")
	}
}
