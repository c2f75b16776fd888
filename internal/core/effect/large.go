package effect

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// An effect's row is read and written at each step, so a large write keeps only a preview there.
const (
	maxInRow = 1 << 20
	// What a preview has.
	previewFields = 1000
	previewValue  = 500
	partSize      = 1 << 20
)

func isLarge(fields []change.Field) bool {
	size := 0
	for _, f := range fields {
		size += len(f.Name) + len(f.Value) + 100
	}
	return size > maxInRow
}

// preview cuts fields short. What is left out is named by its hash, so two previews differ if their writes do.
func preview(fields []change.Field) []change.Field {
	shown := slices.Clone(fields[:min(len(fields), previewFields)])
	for i, f := range shown {
		if start := fault.Clip(f.Value, previewValue); start != f.Value {
			shown[i].Value = fmt.Sprintf("%s (%d bytes in all, digest %.16s)", start, len(f.Value), change.Hash(f.Value))
			shown[i].ReadOnly, shown[i].Initial, shown[i].OnScreen = true, "", nil
		}
	}
	if rest := fields[len(shown):]; len(rest) > 0 {
		value := fmt.Sprintf("%d more fields, digest %.16s", len(rest), change.Essence(rest))
		shown = append(shown, change.Field{ID: "rest", Name: "(rest)", In: change.InContext, Value: value, ReadOnly: true})
	}
	return shown
}

// An outline is the first part of a stored write. The others hold its values, end to end.
type outline struct {
	Fields  []change.Field `json:"fields"`
	Lengths []int          `json:"lengths"`
}

func partName(id string, part int) string { return fmt.Sprintf("write %s part %d", id, part) }

// storeFields returns the fields as a row may hold them and, if that is only a preview, where it has stored them whole.
func (r *records) storeFields(tx *store.Tx, session string, fields []change.Field) (inRow []change.Field, id string, err error) {
	if !isLarge(fields) {
		return fields, "", nil
	}
	box, err := r.keys.Writer(tx, session, keyring.Records)
	if err != nil {
		return nil, "", err
	}
	id, parts := store.NewID("w"), 0
	put := func(content []byte) {
		if err == nil {
			err = tx.AddWritePart(session, id, parts, box.Seal(partName(id, parts), content))
		}
		parts++
	}
	head := outline{Fields: slices.Clone(fields), Lengths: make([]int, len(fields))}
	for i, f := range fields {
		head.Fields[i].Value, head.Lengths[i] = "", len(f.Value)
	}
	encoded, _ := json.Marshal(head) // plain data
	put(encoded)
	buffer := make([]byte, 0, partSize)
	for _, f := range fields {
		for rest := f.Value; rest != ""; {
			n := min(len(rest), partSize-len(buffer))
			if buffer, rest = append(buffer, rest[:n]...), rest[n:]; len(buffer) == partSize {
				put(buffer)
				buffer = buffer[:0]
			}
		}
	}
	put(buffer)
	return preview(fields), id, err
}

func (r *records) loadFields(tx *store.Tx, session, id string) ([]change.Field, error) {
	get := func(part int) ([]byte, error) {
		box, err := r.keys.Reader(tx, session, keyring.Records)
		if err != nil {
			return nil, err
		}
		sealed, err := tx.WritePart(session, id, part)
		if err != nil {
			return nil, err
		}
		return box.Open(partName(id, part), sealed)
	}
	var head outline
	content, err := get(0)
	if err == nil {
		err = json.Unmarshal(content, &head)
	}
	size := 0
	for _, length := range head.Lengths {
		size += length
	}
	var values strings.Builder
	values.Grow(size)
	for part := 1; err == nil && values.Len() < size; part++ {
		content, err = get(part)
		values.Write(content)
	}
	if err != nil {
		return nil, err
	}
	rest := values.String()
	for i, length := range head.Lengths {
		head.Fields[i].Value, rest = rest[:length], rest[length:]
	}
	return head.Fields, nil
}
