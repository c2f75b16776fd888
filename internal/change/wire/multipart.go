package wire

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"strings"

	"interlock/internal/change"
)

type multipartBody struct {
	boundary string
	parts    []part
}

type part struct {
	header  string
	content []byte
	field   change.Field
	removed bool
}

// parseMultipart accepts only the plain layout that browsers write. mime/multipart
// skips preambles and unknown headers, which would hide bytes from the approver.
func parseMultipart(body []byte, boundary string) (*multipartBody, bool) {
	doc, delimiter := &multipartBody{boundary: boundary}, []byte("--"+boundary)
	rest, opens := bytes.CutPrefix(body, delimiter)
	if boundary == "" || !opens {
		return nil, false
	}
	chunks := bytes.Split(rest, append([]byte("\r\n"), delimiter...))
	for _, chunk := range chunks[:len(chunks)-1] {
		p, ok := parsePart(chunk)
		if !ok || bytes.Contains(p.content, delimiter) {
			return nil, false
		}
		doc.parts = append(doc.parts, p)
	}
	return doc, string(chunks[len(chunks)-1]) == "--\r\n"
}

func parsePart(chunk []byte) (part, bool) {
	chunk, onNewLine := bytes.CutPrefix(chunk, []byte("\r\n"))
	header, content, hasHeader := bytes.Cut(chunk, []byte("\r\n\r\n"))
	if !onNewLine || !hasHeader {
		return part{}, false
	}
	p := part{header: string(header), content: content}
	first, second, _ := strings.Cut(p.header, "\r\n")
	disposition, isDisposition := strings.CutPrefix(first, "Content-Disposition: ")
	kind, isType := strings.CutPrefix(second, "Content-Type: ")
	_, params, err := mime.ParseMediaType(disposition)
	if !isDisposition || err != nil || second != "" && !isType || strings.ContainsAny(first+second, "\r\n") {
		return p, false
	}
	name, named := params["name"]
	filename, isFile := params["filename"]
	switch {
	case !isFile:
		p.field = textField(name, asText(content))
	case filename == "" && len(content) == 0: // a file input that was left empty
		p.field = change.Field{Name: name, Type: change.Binary, ReadOnly: true}
	default:
		value := fmt.Sprintf("%s (%s), %s", strings.ToValidUTF8(filename, "?"), kind, describeBytes(content))
		p.field = change.Field{Name: name, Value: value, Type: change.Binary, ReadOnly: true}
	}
	return p, named && !strings.Contains(disposition, "name*")
}

func (m *multipartBody) fields() []change.Field {
	fields := make([]change.Field, len(m.parts))
	for i, p := range m.parts {
		fields[i] = p.field
	}
	return fields
}

func (m *multipartBody) set(index int, value string) error {
	if strings.Contains(value, m.boundary) {
		return errors.New("the value contains the body's boundary")
	}
	m.parts[index].content = []byte(value)
	return nil
}

func (m *multipartBody) remove(index int) error {
	m.parts[index].removed = true
	return nil
}

func (m *multipartBody) add(name string, edit change.Edit) error {
	if strings.ContainsAny(name, "\"\\\r\n") {
		return errors.New("a name may not hold quotes, backslashes or line ends")
	}
	m.parts = append(m.parts, part{header: `Content-Disposition: form-data; name="` + name + `"`})
	value, _ := edit.Text()
	return m.set(len(m.parts)-1, value)
}

func (m *multipartBody) encode() []byte {
	var out []byte
	for _, p := range m.parts {
		if !p.removed {
			out = fmt.Appendf(out, "--%s\r\n%s\r\n\r\n%s\r\n", m.boundary, p.header, p.content)
		}
	}
	return fmt.Appendf(out, "--%s--\r\n", m.boundary)
}
