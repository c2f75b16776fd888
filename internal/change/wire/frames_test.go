package wire

import (
	"slices"
	"testing"
)

func poll(kind, body string) Request {
	r := post(kind, body)
	r.URL.Query = "?EIO=4"
	return r
}

func TestFramesAreReadAsFields(t *testing.T) {
	for body, want := range map[string]string{
		`42["save",{"id":7}]`:      "[0].packet=42 | [0].event=save | [0].args[1].id=7",
		"3\x1e42/pad,15[\"list\"]": "[0].packet=3 | [1].packet=42/pad, | [1].ack=15 | [1].event=list",
		`8:42["😀"]1:2`:             "[0].packet=42 | [0].event=😀 | [1].packet=2",
		`9:42["a"]`:                `(body)=9:42["a"]`,
		`42["a"]trailing`:          `(body)=42["a"]trailing`,
	} {
		if got := listed(poll("text/plain", body)); got != "EIO=4 | "+want {
			t.Errorf("%q: got %s", body, got)
		}
	}
	if got := listed(Request{Method: Socket, Body: []byte("{\"target\":\"Save\"}\x1e")}); got != "[0].target=Save" {
		t.Errorf("a SignalR record: got %s", got)
	}
}

func TestOnlyEmptyPacketsKeepAlive(t *testing.T) {
	for body, want := range map[string]bool{"2": true, "2probe": true, "40/pad,": true, "1:21:3": true, "": false, `42["save"]`: false, "3\x1e42[\"save\"]": false, `40{"a":1}`: false} {
		if got := poll("text/plain", body).IsKeepAlive(); got != want {
			t.Errorf("%q: got %v", body, got)
		}
	}
	if post("text/plain", "2").IsKeepAlive() || poll(formType, "40/&action=delete").IsKeepAlive() {
		t.Error("a plain POST is taken for a socket's")
	}
}

func TestBatchedGets(t *testing.T) {
	const mixed, json = "multipart/mixed; boundary=B", "application/json"
	part := func(request string) string {
		return "--B\r\nContent-Type: application/http\r\n\r\n" + request + "\r\n\r\n"
	}
	for _, c := range []struct {
		kind, body string
		want       []string
	}{
		{json, `{"requests":[{"id":"1","method":"GET","url":"/a?x=1"},{"method":"get","path":"/b"}]}`, []string{"/a?x=1", "/b"}},
		{json, `{"requests":[{"method":"GET","url":"/a"},{"method":"POST","url":"/b"}]}`, nil},
		{json, `{"requests":[{"method":"GET","url":"/a"},{"url":"/b"}]}`, nil},
		{json, `[{"method":"GET","method":"DELETE","url":"/a"}]`, nil},
		{json, `[{"method":"GET","url":"/a","body":{"x":1}}]`, nil},
		{json, `[{"method":"GET","url":"/a","headers":{"X-HTTP-Method-Override":"DELETE"}}]`, nil},
		{json, `[{"method":"GET","url":"http://other.test/a"}]`, nil},
		{json, `[]`, nil},
		{mixed, part("GET /a HTTP/1.1\r\nAccept: */*") + part("GET /b HTTP/1.1") + "--B--", []string{"/a", "/b"}},
		{mixed, part("GET /a HTTP/1.1") + part("DELETE /b HTTP/1.1") + "--B--", nil},
		{mixed, part("GET /a HTTP/1.1\r\nX-HTTP-Method: DELETE") + "--B--", nil},
		{mixed, part("GET /a HTTP/1.1\r\n\r\nDELETE /b HTTP/1.1") + "--B--", nil},
	} {
		r := post(c.kind, c.body)
		r.URL.Path = "/$batch"
		gets, ok := r.BatchedGets()
		var got []string
		for i := 0; ok && i < len(gets); i++ {
			got = append(got, gets[i].URL.Path+gets[i].URL.Query)
		}
		if ok != (c.want != nil) || !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, %v", c.body, got, ok)
		}
	}
}
