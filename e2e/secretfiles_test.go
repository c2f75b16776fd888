package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSecretFilesStayOutOfAWorkspace(t *testing.T) {
	t.Parallel()
	const secret = "hunter2hunter2"
	hidden := []string{".env.test", "prod.env", "tls/server.pem", "terraform.tfstate", "deploy", "app.yaml", "vendor/lib/.env", ".ssh", ".aws/credentials"}
	f := newFolder(t, ".env.test", secret, "prod.env", secret, "tls/server.pem", secret, "terraform.tfstate", secret, "vendor/lib/.env", secret,
		"deploy", "-----BEGIN OPENSSH PRIVATE"+" KEY-----\n"+secret, "app.yaml", "password: "+secret, "vendor/lib/lib.js", "a library",
		".ssh/known_hosts", secret, ".aws/credentials", secret, ".aws/config", "a listed region",
		".env.example", "SECRET=change-me", "secrets.go", "package secrets", "fixtures/test.key", "a listed key", "check.sh", "true")
	git := func(args ...string) {
		if out, err := exec.Command("git", append([]string{"-C", string(f), "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if err := errors.Join(os.Chmod(filepath.Dir(string(f)), 0o755), os.Chmod(string(f), 0o755), os.Chmod(f.path("vendor/lib/lib.js"), 0o644), os.Chmod(f.path("vendor/lib/.env"), 0o644)); err != nil { // for the sandbox's user to mount vendor
		t.Fatal(err)
	}
	git("init")
	git("add", "secrets.go")
	git("commit", "-m", "Begin")
	n := start(t, f.workspace(3, "read_only: [vendor]\nallow_secret_files: [fixtures, .aws/config]"))
	n.call("open_session", object{}).says("secrets_left_out", "allow_secret_files", `!"fixtures`, `!".git"`).says(hidden...)
	for _, name := range hidden {
		n.try("observe_interface", object{"path": name}).fails("prohibited", "allow_secret_files")
		n.stage(writeFile(name, "x")).fails("prohibited")
	}
	n.call("open_session", object{})
	n.observe(object{"find": "hunter"}).says("nothing matches")
	n.script("grep -rs unter .; cat .aws/config .env.example secrets.go fixtures/test.key vendor/lib/lib.js; git log --oneline").says("change-me", "package secrets", "a listed key", "a listed region", "a library", "Begin")
	n.script("echo x >app.yaml").says("cannot be proposed")
	n.stage(propose).fails("prohibited")
	f.has(t, "app.yaml", "password: "+secret)

	git("add", "prod.env")
	git("commit", "-m", "Slip")
	n.call("open_session", object{}).says(`".git"`)
	n.script("git show HEAD:prod.env").says("not a git repository")
	if strings.Contains(n.transcript.String(), secret) {
		t.Errorf("the agent was given the secret: %s", n.transcript.String())
	}
}

func TestAProgramHasTheHostsZone(t *testing.T) {
	t.Parallel()
	s := newFolder(t, "check.sh", "true").workspace(3, "")
	s.env = []string{"TZ=Asia/Tokyo", "LANG=xx_XX.UTF-8"}
	opened(t, s).script("date -d @0 +%H:%M; locale charmap").says("09:00", "UTF-8")
}
