package gate

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"
)

func TestAHeldSocketMessageDoesNotReachTheServer(t *testing.T) {
	heard := make(chan string, 1)
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		if conn, err := websocket.Accept(w, request, nil); err == nil {
			defer func() { _ = conn.CloseNow() }()
			_, first, _ := conn.Read(request.Context())
			heard <- string(first)
		}
	})
	defer r.Act(Cause{})()
	page, _, err := websocket.Dial(t.Context(), r.server.URL+"/socket.io/?EIO=4", &websocket.DialOptions{HTTPClient: r.client}) //nolint:bodyclose // Dial closes it
	check(t, err)
	defer func() { _ = page.CloseNow() }()
	for _, message := range []string{`42["delete",7]`, "3"} { // a heartbeat passes, and does not wait
		check(t, page.Write(t.Context(), websocket.MessageText, []byte(message)))
	}
	if first, held := <-heard, r.Take(); first != "3" || len(held) != 1 {
		t.Errorf("the server first heard %s, and %d messages are held", first, len(held))
	}
}
