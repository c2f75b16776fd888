package signs

import "testing"

func TestACardIsKnownHoweverItIsWritten(t *testing.T) {
	for _, number := range []string{"4111.1111.1111.1111", "٤١١١١١١١١١١١١١١١", "४१११ ११११ ११११ ११११", "4111 - 1111 - 1111 - 1111", "4111–1111–1111–1111"} {
		if got := MaskCards(Field{Value: number}); got != "•••• 1111" {
			t.Errorf("%s: got %s", number, got)
		}
	}
}

func TestPasswordsInSettings(t *testing.T) {
	for _, c := range []struct {
		name, content string
		secret        bool
	}{
		{"wp-config.php", "define('DB_PASSWORD', 'k8Jd92mZqp1xWv');", true},
		{"app/settings.py", "SECRET_KEY = 'k8Jd92mZqp1xWvk8Jd92mZqp1xWv'", true},
		{"db.yml", "password: Tr0ub4dor3 # live", true},
		{"db.ini", "DB_PASS=k8Jd92mZqp1xWv", true},
		{"db.ini", "passwort=k8Jd92mZqp1xWv", true},
		{"app/settings.py", "SECRET_KEY = os.environ['KEY_2024_NAME']\nTOKEN = read_token_v2_file", false},
		{"app/settings.py", "SECRET_KEY = 'django-insecure-k8Jd92mZqp1xWv'", false},
		{"proxy.ini", "bypass=host01.internal", false},
	} {
		if got := HoldsSecret(c.name, []byte(c.content)); got != c.secret {
			t.Errorf("%s with %q: got %t", c.name, c.content, got)
		}
	}
	for _, name := range []string{".claude/.credentials.json", ".codex/auth.json"} {
		if !IsSecretName(name) {
			t.Errorf("%s is not secret", name)
		}
	}
}
