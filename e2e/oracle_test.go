package e2e

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"interlock/internal/surface/browser"
)

// An oracle is a plain Chromium, which can be asked what the agent's browser never is: to run a script.
type oracle struct {
	commands *os.File
	replies  *bufio.Reader
	session  string
}

func newOracle(t *testing.T) *oracle {
	commandsIn, commandsOut, _ := os.Pipe()
	repliesIn, repliesOut, _ := os.Pipe()
	args := []string{
		"--headless", "--remote-debugging-pipe", "--window-size=1280,720", "--lang=en-US", "--no-proxy-server", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	cmd := exec.Command(must(browser.Find(os.Getenv("INTERLOCK_BROWSER"))), args...)
	cmd.ExtraFiles = []*os.File{commandsIn, repliesOut}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = commandsIn.Close(), repliesOut.Close()
	t.Cleanup(func() { _, _, _ = commandsOut.Close(), cmd.Wait(), repliesIn.Close() })
	o := &oracle{commands: commandsOut, replies: bufio.NewReader(repliesIn)}
	var opened struct{ TargetID, SessionID string }
	o.call("Target.createTarget", object{"url": "about:blank"}, "", &opened)
	o.call("Target.attachToTarget", object{"targetId": opened.TargetID, "flatten": true}, "", &opened)
	o.session = opened.SessionID
	o.call("Page.enable", object{}, "", nil)
	return o
}

// call waits for the reply or, if one is named, for an event.
func (o *oracle) call(method string, params object, event string, result any) {
	command := object{"id": 1, "method": method, "params": params}
	if o.session != "" {
		command["sessionId"] = o.session
	}
	must(o.commands.Write(append(must(json.Marshal(command)), 0)))
	for {
		var message struct {
			ID     int
			Method string
			Result json.RawMessage
		}
		_ = json.Unmarshal([]byte(strings.TrimSuffix(must(o.replies.ReadString(0)), "\x00")), &message)
		if event == "" && message.ID == 1 || event != "" && message.Method == event {
			_ = json.Unmarshal(message.Result, result)
			return
		}
	}
}

func (o *oracle) open(url string) {
	o.call("Page.navigate", object{"url": url}, "Page.loadEventFired", nil)
}

func (o *oracle) evaluate(script string) string {
	var reply struct{ Result struct{ Value string } }
	o.call("Runtime.evaluate", object{"expression": script, "userGesture": true, "awaitPromise": true}, "", &reply)
	return reply.Result.Value
}

func (o *oracle) shows(t *testing.T, text string) {
	t.Helper()
	const shown = "document.readyState == 'complete' ? document.body.innerText : ''"
	if !comesTrue(func() bool { return strings.Contains(o.evaluate(shown), text) }) {
		t.Fatalf("want %q in:\n%s", text, o.evaluate(shown))
	}
}

func (o *oracle) press(t *testing.T, button string) {
	t.Helper()
	o.shows(t, button)
	o.evaluate(`[...document.querySelectorAll("button")].find(b => b.innerText == "` + button + `").click()`)
}

// holds waits until an expression is true of the page.
func (o *oracle) holds(t *testing.T, expression string) {
	t.Helper()
	if !comesTrue(func() bool {
		return o.evaluate("String(document.readyState == 'complete' && ("+expression+"))") == "true"
	}) {
		t.Fatalf("never saw that %s, in:\n%s", expression, o.evaluate("document.title + '\\n' + document.body.innerText"))
	}
}

// keys presses real keys, each a character or Enter or Tab.
func (o *oracle) keys(keys ...string) {
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "text": key}
		if code := map[string]int{"Enter": '\r', "Tab": '\t'}[key]; code != 0 {
			event["text"], event["windowsVirtualKeyCode"] = string(rune(code)), code
		}
		o.call("Input.dispatchKeyEvent", event, "", nil)
		event["type"] = "keyUp"
		o.call("Input.dispatchKeyEvent", event, "", nil)
	}
}

// picture saves the whole page, if SCREENSHOTS names a folder.
func (o *oracle) picture(t *testing.T, name string) {
	if os.Getenv("SCREENSHOTS") != "" {
		var shot struct{ Data []byte }
		o.call("Page.captureScreenshot", object{"captureBeyondViewport": true}, "", &shot)
		savePicture(t, name, shot.Data)
	}
}
