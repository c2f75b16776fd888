package policy

import (
	"fmt"
	"testing"
)

func TestUnmetGivesExpectedAndFound(t *testing.T) {
	added := []any{map[string]any{"qty": 0.0, "name": "Ann", "due": nil}}
	for expect, want := range map[string]string{
		`size(added) == 1 && added[0].qty == params.v`:             `[{added[0].qty 3 0}]`,
		`size(changed) == 1 && changed[0].qty == params.v`:         `[{size(changed) 1 0}]`,
		`params.v < added[0].qty && added[0].name == "Bo"`:         `[{added[0].qty more than 3 0} {added[0].name "Bo" "Ann"}]`,
		`added[0].due != null`:                                     `[{added[0].due not null null}]`,
		`size(added.filter(r, r.qty > 0)) >= 1`:                    `[{size(added.filter(r, r.qty > 0)) at least 1 0}]`,
		`size(after) == 1 && added.exists(r, r.qty == 1) && false`: `[]`,
		`size(added) == 2 || size(added) == 3`:                     `[]`,
	} {
		r := Readback{Expect: expect}
		if got := fmt.Sprint(r.Unmet(Evidence{Params: Params{"v": 3.0}, Added: added})); got != want {
			t.Errorf("%s: got %s, want %s", expect, got, want)
		}
	}
}
