//go:build apps

package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"slices"
	"testing"

	markup "golang.org/x/net/html"
)

// TestAppSavedLogins signs in to each app by hand with Record on, and saves that with the text that is suggested.
func TestAppSavedLogins(t *testing.T) {
	for _, tasks := range []appTasks{djangoTasks, phpMyAdminTasks, redmineTasks, trytonTasks, zabbixTasks} {
		t.Run(tasks.name, func(t *testing.T) {
			tr := &trial{tasks: tasks, app: startServer(t, tasks.name, 0, app.answers)}
			tr.relay = newFaultyRelay(t, tr.app.url)
			tr.node = start(t, setup{flags: []string{"--allow", tr.relay.URL}, env: []string{"INTERLOCK_LOGIN_LOCAL_APP=" + appPassword}})
			client := &http.Client{Jar: must(cookiejar.New(nil))}
			read := func(response *http.Response, err error) (at, page string) {
				t.Helper()
				defer func() { _ = must(response, err).Body.Close() }()
				if page = string(must(io.ReadAll(response.Body))); response.StatusCode != http.StatusOK {
					t.Fatal(markup.UnescapeString(regexp.MustCompile(`role="alert".*`).FindString(page)))
				}
				return response.Request.URL.Path, page
			}
			read(client.PostForm(tr.url+"/console/signin", url.Values{"key": {tr.key("admin")}}))
			at, _ := read(client.PostForm(tr.url+"/console/reads/round", url.Values{"target": {"web"}}))
			tr.awaitStill(path.Base(at))
			read(client.PostForm(tr.url+at+"/record", nil))
			typed := slices.IndexFunc(tasks.round, func(input url.Values) bool { return input.Get("text") == appPassword })
			for _, input := range tasks.round[:typed+2] {
				read(client.PostForm(tr.url+at+"/input", input))
				tr.awaitStill(path.Base(at))
			}
			_, page := read(client.Get(tr.url + "/console/reads")) // a sign-in page may read by POST too
			answer := url.Values{}
			for _, box := range tickedBox.FindAllStringSubmatch(page, -1) {
				answer.Add(box[1], box[2])
			}
			read(client.PostForm(tr.url+"/console/reads/answer", answer))
			_, page = read(client.Get(tr.url + at + "/login"))
			form := url.Values{"variable": {"INTERLOCK_LOGIN_LOCAL_APP"}}
			for _, input := range regexp.MustCompile(`<input[^>]* name="(\w+)"[^>]* value="([^"]*)"`).FindAllStringSubmatch(page, -1) {
				if !form.Has(input[1]) {
					form.Set(input[1], markup.UnescapeString(input[2]))
				}
				if form.Get(input[1]) == "" && input[1] != "expect" {
					form.Set(input[1], "Desk")
				}
			}
			t.Log(regexp.MustCompile(`<ol>.*\n.*`).FindString(page), "expect:", form.Get("expect"))
			read(client.PostForm(tr.url+at+"/login", form))
			opened := tr.call("open_session", object{"blank": true}).says("!type=password", "!"+appPassword)
			wantText(t, tr.trail(opened.Session), `"login"`, "!"+appPassword)
		})
	}
}
