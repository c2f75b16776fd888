package readback

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/change/wire"
)

// A request asks for one page. With a body it is a POST.
type request struct {
	url  wire.URL
	body map[string]any
}

func (r request) query() url.Values {
	values, _ := url.ParseQuery(strings.TrimPrefix(r.url.Query, "?")) // what can be read of it
	return values
}

// number returns the value of a paging parameter.
func (r request) number(name string, otherwise int) int {
	text := r.query().Get(name)
	if r.body != nil {
		text = fmt.Sprint(valueAt(r.body, name))
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return otherwise
}

// with returns a copy in which a paging parameter has this value.
func (r request) with(name string, value any) request {
	if r.body != nil {
		return request{r.url, withMember(r.body, name, value)}
	}
	// The other parameters keep their spelling and their order.
	pairs := slices.DeleteFunc(strings.Split(strings.TrimPrefix(r.url.Query, "?"), "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return key == "" || key == name || key == url.QueryEscape(name)
	})
	r.url.Query = "?" + strings.Join(append(pairs, url.Values{name: {fmt.Sprint(value)}}.Encode()), "&")
	return r
}

func withMember(object map[string]any, path string, value any) map[string]any {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		inner, _ := object[key].(map[string]any)
		value = withMember(inner, rest, value)
	}
	copied := map[string]any{}
	maps.Copy(copied, object)
	copied[key] = value
	return copied
}
