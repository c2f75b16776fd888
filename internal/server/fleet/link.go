package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Route is where a node takes orders from the others.
const Route = "POST /peer/{tenant}/{session}"

const (
	ticketHeader = "Interlock-Ticket"
	// ticketLife allows for the nodes' clocks to differ.
	ticketLife = time.Minute
	maxMessage = 64 << 20
)

// A link carries messages about a session between nodes. Each is encrypted under that session's key, so only a
// process with the store and its master key can make or read one, whatever the network between them.
type link struct {
	db      *store.Store
	keys    *keyring.Keyring
	address string
	client  *http.Client

	mu      sync.Mutex
	used    map[string]bool // tickets, by their text
	sweepAt time.Time
}

func newLink(db *store.Store, keys *keyring.Keyring, address string) *link {
	return &link{db: db, keys: keys, address: address, used: map[string]bool{}, client: &http.Client{
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext, TLSHandshakeTimeout: 5 * time.Second,
			IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 16,
			// A listener's certificate names the fleet and not the node. The session's key proves who answers.
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// ask sends one order to the session's node. It is never repeated.
func (l *link) ask(ctx context.Context, tenant string, session store.Session, order, answer any) error {
	box, err := l.keys.Reader(l.db.Read(ctx, tenant), session.ID, keyring.Records)
	plain, encodeErr := json.Marshal(order)
	if err = cmp.Or(err, encodeErr); err != nil {
		return err
	}
	ticket := fmt.Sprint(time.Now().Unix(), " ", rand.Text())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, session.Node+"/peer/"+tenant+"/"+session.ID, bytes.NewReader(box.Seal("order "+ticket, plain)))
	if err != nil {
		return err
	}
	request.Header.Set(ticketHeader, base64.StdEncoding.EncodeToString(box.Seal("ticket for "+session.Node, []byte(ticket))))
	response, err := l.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return errors.New("it refused the call, with status " + strconv.Itoa(response.StatusCode))
	}
	return unseal(box, "answer "+ticket, response.Body, answer)
}

func unseal(box keyring.Box, name string, from io.Reader, into any) error {
	sealed, err := io.ReadAll(io.LimitReader(from, maxMessage))
	if err != nil {
		return err
	}
	plain, err := box.Open(name, sealed)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(plain))
	decoder.UseNumber() // every digit of a parameter
	return decoder.Decode(into)
}

// accept reads an order, and returns how to answer it. It reads no body without a good ticket, and tells a stranger nothing.
func (l *link) accept(w http.ResponseWriter, r *http.Request, order any) (reply func(answer any), ok bool) {
	box, err := l.keys.Reader(l.db.Read(r.Context(), r.PathValue("tenant")), r.PathValue("session"), keyring.Records)
	var ticket []byte
	if sealed, _ := base64.StdEncoding.DecodeString(r.Header.Get(ticketHeader)); err == nil { // what is malformed does not open
		ticket, err = box.Open("ticket for "+l.address, sealed)
	}
	if err != nil || !l.punch(string(ticket)) || unseal(box, "order "+string(ticket), r.Body, order) != nil {
		http.Error(w, "This is for Interlock's own nodes.", http.StatusForbidden)
		return nil, false
	}
	return func(answer any) {
		plain, _ := json.Marshal(answer) // plain data
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(box.Seal("answer "+string(ticket), plain))
	}, true
}

func isFresh(ticket string) bool {
	var issued int64
	_, err := fmt.Sscan(ticket, &issued)
	return err == nil && time.Since(time.Unix(issued, 0)).Abs() < ticketLife
}

// punch reports whether a ticket is fresh and unused, so that a recorded order cannot be played again.
func (l *link) punch(ticket string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now(); now.After(l.sweepAt) {
		maps.DeleteFunc(l.used, func(old string, _ bool) bool { return !isFresh(old) })
		l.sweepAt = now.Add(ticketLife)
	}
	if l.used[ticket] || !isFresh(ticket) {
		return false
	}
	l.used[ticket] = true
	return true
}
