package wire

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"interlock/internal/change"
)

// Socket stands in for the method of a message that a page sends on a WebSocket.
const Socket = "SOCKET"

// IsMessage reports whether the request carries socket messages: on a WebSocket, or by Engine.IO's fallback to polling.
func (r Request) IsMessage() bool {
	format, _ := r.bodyFormat() // a server would read a form's fields, whatever the address says
	return r.Method == Socket || r.Method == http.MethodPost && r.isEngineIO() && format != formFormat && format != multipartFormat
}

var engineIOQuery = regexp.MustCompile(`[?&]EIO=\d(&|$)`)

func (r Request) isEngineIO() bool { return engineIOQuery.MatchString(r.URL.Query) }

// A frame is one Socket.IO packet: its type and namespace, the id of its acknowledgement, and its JSON.
type frame struct{ packet, ack, data string }

var (
	frameHead    = regexp.MustCompile(`^(2probe$|4\d(?:/[^,]*,?)?|\d)(\d*)`)
	lengthPrefix = regexp.MustCompile(`^(\d{1,8}):`)
	// keepAlive matches the packets by which Engine.IO and Socket.IO open, keep and close a connection.
	keepAlive = regexp.MustCompile(`^([12356]|2probe|4[01](/[^,]*,?)?)$`)
)

// splitPackets undoes the two ways in which a poll joins packets: a separator, or a length in UTF-16 units before each.
func splitPackets(body string) (packets []string, ok bool) {
	if !lengthPrefix.MatchString(body) {
		return strings.Split(body, "\x1e"), true
	}
	for body != "" {
		head := lengthPrefix.FindStringSubmatch(body)
		if head == nil {
			return nil, false
		}
		left, _ := strconv.Atoi(head[1]) // the pattern admits only digits
		body = body[len(head[0]):]
		end := 0
		for left > 0 && end < len(body) {
			r, size := utf8.DecodeRuneInString(body[end:])
			left, end = left-utf16.RuneLen(r), end+size
		}
		if left != 0 {
			return nil, false
		}
		packets, body = append(packets, body[:end]), body[end:]
	}
	return packets, true
}

// frames is a body of socket messages. Its fields cannot be edited, since a poll's lengths count them.
type frames struct {
	opaque
	all []frame
}

// maxFramed bounds what is read as frames. A larger message is one field of text.
const maxFramed = 1 << 20

// parseFrames reads Socket.IO's packets, and the JSON records that SignalR ends with a separator.
func (r Request) parseFrames() (*frames, bool) {
	body := asText(r.Body)
	records, isRecords := strings.CutSuffix(body, "\x1e")
	if !r.IsMessage() || !r.isEngineIO() && !isRecords || len(body) > maxFramed || !utf8.ValidString(body) {
		return nil, false
	}
	packets, ok := splitPackets(records)
	doc := &frames{opaque: opaque{data: r.Body}}
	for _, packet := range packets {
		f := frame{data: packet}
		if head := frameHead.FindStringSubmatch(packet); head != nil && r.isEngineIO() {
			f = frame{head[1], head[2], packet[len(head[0]):]}
		}
		if _, isJSON := parseJSON([]byte(f.data)); !isJSON && f.data+f.packet != f.packet || f == (frame{}) {
			return nil, false
		}
		doc.all = append(doc.all, f)
	}
	return doc, ok
}

// fields names the frames as the members of a JSON list would be named.
func (d *frames) fields() (all []change.Field) {
	for i, f := range d.all {
		var own []change.Field
		if f.packet != "" {
			own = append(own, change.Field{Name: "packet", Value: f.packet})
		}
		if f.ack != "" {
			own = append(own, change.Field{Name: "ack", Value: f.ack, Type: change.Number})
		}
		if data, isJSON := parseJSON([]byte(f.data)); isJSON {
			own = append(own, data.fields()...)
		}
		for _, field := range own {
			switch {
			case field.Name == "[0]" && f.packet != "":
				field.Name = "event"
			case strings.HasPrefix(field.Name, "["):
				field.Name = "args" + field.Name
			}
			field.Name, field.ReadOnly = fmt.Sprintf("[%d].%s", i, field.Name), true
			all = append(all, field)
		}
	}
	return all
}

// IsKeepAlive reports whether the request only opens, keeps or closes a Socket.IO connection.
func (r Request) IsKeepAlive() bool {
	doc, ok := r.parseFrames()
	return ok && !slices.ContainsFunc(doc.all, func(f frame) bool { return !keepAlive.MatchString(f.packet) || f.data+f.ack != "" })
}
