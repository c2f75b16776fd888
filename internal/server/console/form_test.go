package console

import (
	"testing"

	"interlock/internal/change"
)

func TestRemovingOneOfARepeatedNameShowsThatOne(t *testing.T) {
	caught := []change.Field{{ID: "b1", Name: "role", Value: "10"}, {ID: "b2", Name: "role", Value: "12"}}
	sent := rowsOf([]change.Field{{ID: "b1", Name: "role", Value: "12"}}, nil, false)
	rows := markChanges(sent, caught, []change.Edit{{Field: "b1", Remove: true}})
	if len(rows) != 2 || rows[0].Changed || !rows[1].Removed || rows[1].Value != "10" {
		t.Errorf("got %+v", rows)
	}
}
