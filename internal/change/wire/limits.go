package wire

import (
	"bytes"
	"fmt"
	"strings"
)

// Limits on a request that can be held.
const (
	MaxBody      = 32 << 20
	MaxURL       = 64 << 10
	maxFields    = 100_000 // in the query or the body; in JSON, every value counts
	maxJSONDepth = 100
	maxJSONPaths = 16 << 20 // bytes in all the fields' names, each of which repeats its parents'
)

// CheckLimits says what makes a request too large to read as fields. It stops at the first excess.
func (r Request) CheckLimits() error {
	switch {
	case len(r.URL.Path)+len(r.URL.Query) > MaxURL:
		return fmt.Errorf("its address is longer than %d KiB", MaxURL>>10)
	case len(r.Body) > MaxBody:
		return ErrTooLarge
	case len(r.Body) == 0:
		return nil
	}
	fields := 0
	switch format, boundary := r.bodyFormat(); format {
	case formFormat:
		fields = bytes.Count(r.Body, []byte("&")) + 1
	case multipartFormat:
		fields = bytes.Count(r.Body, []byte("\r\n--"+boundary))
	case jsonFormat:
		if doc, _ := parseJSON(r.Body); doc != nil && doc.excess != nil {
			return doc.excess
		}
	case opaqueFormat:
	}
	if fields > maxFields {
		return errTooManyFields
	}
	return nil
}

// ErrTooLarge is for a body of more than MaxBody.
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBody>>20)

var errTooManyFields = fmt.Errorf("it has more than %d fields", maxFields)

// count adds a value to what the document has, and reports whether that is still within the limits.
func (j *jsonBody) count(n *node, depth int) bool {
	j.values++
	j.pathBytes += len(n.path)
	switch {
	case depth > maxJSONDepth:
		j.excess = fmt.Errorf("its JSON is nested more than %d deep", maxJSONDepth)
	case j.values > maxFields:
		j.excess = errTooManyFields
	case j.pathBytes > maxJSONPaths:
		j.excess = fmt.Errorf("the names of its fields come to more than %d MiB", maxJSONPaths>>20)
	}
	return j.excess == nil
}

// fieldCost is about what each field takes in memory, beside its text.
const fieldCost = 600

// Cost returns about how many bytes the request takes once it is read as fields.
func (r Request) Cost() int64 {
	separator := "&"
	if format, boundary := r.bodyFormat(); format == jsonFormat {
		separator = ","
	} else if format != formFormat {
		separator = "\r\n--" + boundary
	}
	fields := min(bytes.Count(r.Body, []byte(separator)), maxFields) + strings.Count(r.URL.Query, "&")
	return int64(len(r.Body) + fieldCost*fields)
}
