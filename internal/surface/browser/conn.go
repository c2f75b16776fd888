package browser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// maxMessage bounds what a page can make Interlock hold.
const maxMessage = 128 << 20

// A conn speaks the DevTools protocol over the browser's pipes: JSON, each message ended by a zero byte.
type conn struct {
	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan message
}

type message struct {
	ID      int64            `json:"id"`
	Session target.SessionID `json:"sessionId"`
	Method  string           `json:"method"`
	Params  json.RawMessage  `json:"params"`
	Result  json.RawMessage  `json:"result"`
	Error   *protocolError   `json:"error"`
}

type protocolError struct {
	Message string `json:"message"`
}

func (e *protocolError) Error() string { return "the browser said: " + e.Message }

// listen hands events to handle, in order, until the pipe ends. Handle must not wait for a reply.
func (c *conn) listen(in io.Reader, handle func(message)) {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, 64<<10), maxMessage)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		var m message
		if json.Unmarshal(scanner.Bytes(), &m) != nil {
			continue
		}
		if m.ID == 0 {
			handle(m)
		} else if reply := c.forget(m.ID); reply != nil {
			reply <- m
		}
	}
}

func (c *conn) forget(id int64) chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.waiting[id]
	delete(c.waiting, id)
	return reply
}

// A pending is a command that has been sent and will be answered with an R.
type pending[R any] struct {
	id      int64
	session target.SessionID
	reply   chan message
}

// send does not wait, so that several commands can travel together.
func send[P, R any](c *conn, session target.SessionID, command cdp.Command[P, R], params P) pending[R] {
	c.mu.Lock()
	c.lastID++
	p := pending[R]{id: c.lastID, session: session, reply: make(chan message, 1)}
	c.waiting[p.id] = p.reply
	c.mu.Unlock()

	data, err := json.Marshal(struct {
		ID      int64            `json:"id"`
		Session target.SessionID `json:"sessionId,omitempty"`
		Method  string           `json:"method"`
		Params  P                `json:"params"`
	}{p.id, session, command.Method, params})
	if err == nil {
		c.writing.Lock()
		_, err = c.out.Write(append(data, 0))
		c.writing.Unlock()
	}
	if err != nil && c.forget(p.id) != nil {
		p.reply <- message{Error: &protocolError{fmt.Sprintf("%s was not sent: %v", command.Method, err)}}
	}
	return p
}

func decodeReply[R any](m message) (result R, err error) {
	if m.Error != nil {
		return result, m.Error
	}
	err = json.Unmarshal(m.Result, &result)
	return result, err
}
