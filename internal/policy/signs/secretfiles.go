package signs

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The names of secret files, as patterns for path.Match in lower case.
var (
	// secretFolders hold nothing but credentials, wherever they are.
	secretFolders = strings.Fields(".ssh .aws .azure .gnupg .kube .password-store .config/gcloud .config/gh .direnv .env .envs keyrings")
	secretNames   = strings.Fields(`
		.env .env.* .env-* .env_* *.env *.env.* .envrc .envrc.* .flaskenv .dev.vars .secrets .secret *.secret *.secrets
		.netrc _netrc .pgpass pgpass.conf .my.cnf .mylogin.cnf .npmrc .pypirc .git-credentials .vault-token .vault_pass* .vault-pass* .dockercfg
		.htpasswd htpasswd .s3cfg .boto .terraformrc .*_history kubeconfig *.kubeconfig kubeconfig.y*ml rclone.conf
		id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.keytab *.kdbx *.kdb *.ovpn secring.*
		*.tfstate *.tfstate.* *.tfvars *.tfvars.json
		.credentials .credentials.* wallet.dat credentials credentials.* *-credentials.json *_credentials.json secrets secret.* secrets.* *.secrets.* client_secret*.json service-account*.json service_account*.json serviceaccount*.json`)
	secretPaths = strings.Fields(".docker/config.json .codex/auth.json .composer/auth.json etc/shadow etc/gshadow")
	// secretHomes hold secrets in every file that is not source code or a document.
	secretHomes = strings.Fields("secrets .secrets")

	// copySuffixes mark a copy, which is as secret as its original.
	copySuffixes = strings.Fields("~ .bak .backup .old .orig .save .swp .tmp .copy")
	// exampleWords, as a part of a file's name, say that it holds stand-ins.
	exampleWords = strings.Fields("example examples sample samples template templates tmpl tpl dist defaults schema j2")
	// sourceSuffixes are of code and documents, which may be called secrets.go or credentials.md.
	sourceSuffixes = strings.Fields(`.go .py .pyi .rb .js .jsx .mjs .cjs .ts .tsx .mts .java .kt .scala .cs .fs .c .h .cc .cpp .hpp .rs .swift .m .php .pl .pm .lua .dart
		.ex .exs .erl .hs .clj .r .jl .vue .svelte .html .css .scss .sql .tf .proto .nix .md .mdx .rst .adoc .map .svg .png .pub`)
	testPath = regexp.MustCompile(`(^|/)(tests?|__tests__|spec)/|(^|/)test_|[._](test|spec)\.\w+$`)
)

// What secrets look like inside a file. Each pattern begins with fixed text, which makes it fast.
var (
	issuedTokens = compileEach(
		`AKIA[A-Z2-7]{16}\b`, `ASIA[A-Z2-7]{16}\b`, `gh[pousr]_[A-Za-z0-9]{36}`, `github_pat_\w{60}`, `glpat-[\w-]{20}`, `xox[abprs]-\d+-[\w-]{20}`,
		`hooks\.slack\.com/services/T\w+/B\w+/\w{20}`, `sk_live_[A-Za-z0-9]{20}`, `rk_live_[A-Za-z0-9]{20}`, `sk-(ant|proj|svcacct)-[\w-]{40}`, `sk-[A-Za-z0-9]{48}\b`,
		`npm_[A-Za-z0-9]{36}\b`, `pypi-AgE[\w-]{50}`, `hf_[A-Za-z0-9]{34}\b`, `hvs\.[\w-]{24}`, `dop_v1_[0-9a-f]{64}`, `shpat_[0-9a-f]{32}`, `SG\.[\w-]{22}\.[\w-]{43}`,
		`GOCSPX-[\w-]{28}`, `AccountKey=[A-Za-z0-9+/]{86}==`, `AGE-SECRET-KEY-1[A-Z0-9]{58}`,
		// A private key with its body, however its lines are quoted or wrapped in base64.
		`PRIVATE KEY( BLOCK)?-----([\s"'+,]|\\[rn]|[\w-]+: .*\n)*[A-Za-z0-9+/]{60}`, `LS0tLS1CRUdJTiB(SU0EgUFJJVkFURS|FQyBQUklWQVRF|QUklWQVRFIEtF|PUEVOU1NIIFBSSVZBVEU)[A-Za-z0-9+/]{60}`,
	)
	keyFile     = regexp.MustCompile(`^\s*(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-)`)
	publicPEM   = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*(CERTIFICATE|PUBLIC KEY|PARAMETERS|CRL)`)
	urlPassword = regexp.MustCompile(`://[^\s:/@"']*:([^\s/@"']{6,})@[\w-]+\.[\w.-]+`)
	// secretSetting finds a password or a token in a configuration file, in any of their syntaxes.
	secretSetting = regexp.MustCompile(`(?im)` + settingName + `["']?[ \t]*[:=>][ \t]*["']?([^\s"'<,;]{10,})(?:["'<;]|[ \t]+#|[ \t\r]*$)`)
	// configurationCode is source code that apps keep their settings in, and quotedSetting a password written out there.
	configurationCode = regexp.MustCompile(`(^|/)(wp-config|config(\.inc|\.local)?|configuration|(local_?)?settings(\.local)?|\.env\.local)\.(php|py)$`)
	quotedSetting     = regexp.MustCompile(`(?i)` + settingName + `["']?\]?[ \t]*(?:=>|[:=,])[ \t]*["']([^\s"']{10,})["']`)
	secretStandIn     = regexp.MustCompile(`(?i)example|sample|dummy|fake|change.?(me|this)|your|placeholder|insecure|redacted|xxxx|00000|\*\*\*|\.\.\.|[{}<>()]|^[$%/~!^]|://|localhost|^(env|file|command):`)
)

const settingName = `(?:passw(?:or)?[dt]|(?:\b|_)(?:pass|pwd|senha|contrase[nñ]a|wachtwoord)|secret|token|(?:api|access|secret|private)[_-]?key|secret_key_base)`

func compileEach(patterns ...string) (all []*regexp.Regexp) {
	for _, pattern := range patterns {
		all = append(all, regexp.MustCompile(pattern))
	}
	return all
}

func isSource(name string) bool { return slices.Contains(sourceSuffixes, path.Ext(name)) }

func isExample(name string) bool {
	words := strings.FieldsFunc(path.Base(name), func(r rune) bool { return strings.ContainsRune("._-", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(exampleWords, word) })
}

// originalName returns a path in lower case, without what marks it as a copy.
func originalName(name string) string {
	name = strings.ToLower(name)
	for _, suffix := range copySuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// isSecretFolder reports whether a path is, or lies in, a folder of credentials.
func isSecretFolder(name string) bool {
	name = "/" + strings.ToLower(name) + "/"
	return slices.ContainsFunc(secretFolders, func(folder string) bool { return strings.Contains(name, "/"+folder+"/") })
}

// IsSecretName reports whether a file's path says that it holds secrets. A folder's path ends in a slash.
func IsSecretName(name string) bool {
	if strings.HasSuffix(name, "/") {
		return isSecretFolder(name)
	}
	name = originalName(name)
	if isSecretFolder(name) || slices.ContainsFunc(secretPaths, func(end string) bool { return strings.HasSuffix("/"+name, "/"+end) }) {
		return true
	}
	base := path.Base(name)
	if isSource(base) || isExample(base) || strings.HasPrefix(base, ".git") && base != ".git-credentials" {
		return false
	}
	return slices.Contains(secretHomes, path.Base(path.Dir(name))) || slices.ContainsFunc(secretNames, func(pattern string) bool {
		matches, _ := path.Match(pattern, base) // the patterns are valid
		return matches
	})
}

var credentialStore = regexp.MustCompile(`(?i)(^|[/=:])(\.(ssh|aws|azure|gnupg|kube|netrc|pgpass|npmrc|pypirc|git-credentials|password-store|vault-token|env)|` +
	`\.env\.(local|prod(uction)?|dev(elopment)?|staging)(\.local)?|\.docker/config\.json|\.config/(gcloud|gh)|id_(rsa|dsa|ecdsa|ed25519)|etc/g?shadow|keyrings)(/|$)`)

// NamesCredentialStore reports whether a word of a command is, or ends in, a well-known place for credentials.
// It is narrower than IsSecretName, since a word may be no path at all.
func NamesCredentialStore(word string) bool { return credentialStore.MatchString(word) }

// SecretScanSize is how much of a file's beginning HoldsSecret needs.
const SecretScanSize = 1 << 20

// HoldsSecret reports whether a file's content is a key, or has a token or a password in it.
// Code, documents and examples count only for a whole key or a known issuer's token, and tests not at all.
func HoldsSecret(name string, content []byte) bool {
	name = originalName(name)
	return seemsSecret(name, content) && (!isSource(name) || !testPath.MatchString(name))
}

// seemsSecret runs on every file of a checkout, so it asks the cheap questions first.
func seemsSecret(name string, content []byte) bool {
	const largestConfiguration = 64 << 10
	switch {
	case path.Ext(name) == ".pem" && !isExample(name) && !publicPEM.Match(content):
		return true
	case bytes.IndexByte(content, 0) >= 0:
		return false
	case slices.ContainsFunc(issuedTokens, func(token *regexp.Regexp) bool {
		prefix, _ := token.LiteralPrefix()
		return bytes.Contains(content, []byte(prefix)) && slices.ContainsFunc(token.FindAll(content, 50), func(found []byte) bool { return !secretStandIn.Match(found) })
	}):
		return true
	case (path.Ext(name) == ".php" || path.Ext(name) == ".py") && configurationCode.MatchString(name):
		return slices.ContainsFunc(quotedSetting.FindAllSubmatch(content, -1), func(found [][]byte) bool { return looksChosen(found[1]) })
	case isSource(name) || isExample(name) || len(content) > largestConfiguration:
		return false
	}
	return keyFile.Match(content) ||
		slices.ContainsFunc(urlPassword.FindAllSubmatch(content, -1), func(found [][]byte) bool { return looksChosen(found[1]) }) ||
		hasSettingWord(content) && slices.ContainsFunc(secretSetting.FindAllSubmatch(content, -1), func(found [][]byte) bool { return looksChosen(found[1]) })
}

// hasSettingWord spares most files the slow search.
func hasSettingWord(content []byte) bool {
	content = bytes.ToLower(content)
	return slices.ContainsFunc([]string{"pass", "pwd", "senha", "contrase", "wachtwoord", "secret", "token", "key"}, func(word string) bool { return bytes.Contains(content, []byte(word)) })
}

// looksChosen tells a real password from a word, a version, a variable or a stand-in.
func looksChosen(value []byte) bool {
	return bytes.ContainsAny(value, "0123456789") && bytes.ContainsAny(bytes.ToLower(value), "abcdefghijklmnopqrstuvwxyz") && !secretStandIn.Match(value) && !versionNumber.Match(value)
}

var versionNumber = regexp.MustCompile(`^(\w+:)?[v=]?\d+\.\d+`)
