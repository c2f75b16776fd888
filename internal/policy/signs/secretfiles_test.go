package signs

import (
	"strings"
	"testing"
)

func TestSecretNames(t *testing.T) {
	for _, name := range strings.Fields(`.env .env.test app/.ENV.bak .envrc prod.env .env.production.local tls/server.key id_ed25519 id_rsa_deploy store.p12 terraform.tfstate
		terraform.tfstate.backup prod.tfvars config/secrets.yml credentials.json credentials.json~ .aws/config home/.docker/config.json secrets/db .bash_history`) {
		if !IsSecretName(name) {
			t.Errorf("%s should be secret", name)
		}
	}
	for _, name := range strings.Fields(`.env.example .env.local.sample example.env .env.template secrets.example.yml terraform.tfvars.example env.go .env.d.ts secrets.py
		credentials.go docs/secrets.md secrets/store.go secrets/.gitignore id_rsa.pub main.tf keyboard.json environment.yml Makefile`) {
		if IsSecretName(name) {
			t.Errorf("%s should be ordinary", name)
		}
	}
}

func TestSecretContent(t *testing.T) {
	// In parts, so that no scanner takes this file for a leak.
	random := strings.Repeat("q7Rk2VbN9x", 7)
	header := "-----BEGIN RSA PRIVATE" + " KEY-----"
	key, token := header+"\n"+random+"\n", "ghp"+"_"+random[:36]
	for _, c := range []struct {
		name, content string
		secret        bool
	}{
		{"deploy", key, true},
		{"notes.txt", header + "\nshort\n", true},
		{"server.pem", "-----BEGIN CERTIFICATE-----\n" + key, true},
		{"account.json", `{"private_key": "` + strings.ReplaceAll(key, "\n", `\n`) + `"}`, true},
		{"settings.py", `TOKEN = "` + token + `"`, true},
		{".env.example", "TOKEN=" + token, true},
		{"app.yaml", "db:\n  password: " + random[:14] + "\n", true},
		{"deploy.sh", "export AWS_SECRET_ACCESS_KEY=" + random[:40], true},
		{"app.ini", "url = postgres://app:hunter2x@db.internal.net/app", true},
		{"ca.pem", "-----BEGIN CERTIFICATE-----\n" + random, false},
		{"pem.go", `const header = "` + header + `"`, false},
		{"auth_test.go", token + key, false},
		{"README.md", "AKIA" + "IOSFODNN7EXAMPLE ghp_" + strings.Repeat("x", 36), false},
		{"login.js", `const password = form.password2.value`, false},
		{"compose.yaml", "POSTGRES_PASSWORD: postgres\nURL: postgres://app:secret1@localhost/app", false},
		{"ci.yml", "token: ${{ secrets.DEPLOY_TOKEN_2 }}\npassword: $DATABASE_PASSWORD_2", false},
		{"package.json", `"jsonwebtoken": "9.0.0-beta.12345"`, false},
		{"en.json", `"password": "Enter your password"`, false},
		{"config.sample.yaml", "password: " + random[:14], false},
	} {
		if got := HoldsSecret(c.name, []byte(c.content)); got != c.secret {
			t.Errorf("%s with %q: got %v", c.name, c.content, got)
		}
	}
}
