package evidence

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// setAWS leaves no other source of keys than these, so that no test asks a real service.
func setAWS(t *testing.T, entries ...string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func TestEachSourceOfKeysSignsAndIsRenewed(t *testing.T) {
	var issued atomic.Int32
	var signedWith string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expired := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
		switch {
		case strings.HasPrefix(r.URL.Path, "/shots"):
			_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
			signedWith, _, _ = strings.Cut(credential, "/")
		case r.FormValue("WebIdentityToken") != "":
			_, _ = fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>pod%d</AccessKeyId>
				<SecretAccessKey>s</SecretAccessKey><Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, issued.Add(1), expired)
		case r.URL.Path == "/task" || strings.HasSuffix(r.URL.Path, "/instance"):
			_, _ = fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": "%s%d", "SecretAccessKey": "s", "Expiration": %q}`, filepath.Base(r.URL.Path), issued.Add(1), expired)
		default:
			_, _ = fmt.Fprint(w, "instance")
		}
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "credentials")
	if err := os.WriteFile(file, []byte("[work]\naws_access_key_id = profile\naws_secret_access_key = s\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for source, env := range map[string][]string{
		"profile":  {"AWS_SHARED_CREDENTIALS_FILE=" + file, "AWS_PROFILE=work"},
		"pod":      {"AWS_WEB_IDENTITY_TOKEN_FILE=" + file, "AWS_ENDPOINT_URL_STS=" + server.URL},
		"task":     {"AWS_CONTAINER_CREDENTIALS_FULL_URI=" + server.URL + "/task"},
		"instance": {"AWS_EC2_METADATA_SERVICE_ENDPOINT=" + server.URL},
	} {
		setAWS(t, env...)
		bucket, err := OpenBucket(server.URL+"/shots"+map[string]string{"instance": "?role=instance"}[source], http.DefaultTransport)
		var keys [2]string
		for i := range keys {
			if err == nil {
				err = bucket.put(t.Context(), "a", []byte("b"))
				keys[i] = signedWith
			}
		}
		if err != nil || !strings.HasPrefix(keys[0], source) || (keys[0] == keys[1]) != (source == "profile") {
			t.Errorf("%s: signed with %q: %v", source, keys, err)
		}
	}
}
