package gate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

func encode[W io.WriteCloser](data []byte, encoder func(io.Writer) W) []byte {
	var out bytes.Buffer
	w := encoder(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestASecretIsScrubbedInEveryEncoding(t *testing.T) {
	const secret = "a-long-session-cookie"
	page := []byte("Hello " + secret + strings.Repeat(" again", 50))
	zipped := encode(page, gzip.NewWriter)
	cases := map[string][]byte{
		"none": page, "UTF-8": page, "identity": page, "gzip": zipped, "GZIP, none": zipped, "br": encode(page, brotli.NewWriter),
		"gzip; with no checksum":  zipped[:len(zipped)-8],
		"gzip; with stray output": append(bytes.Clone(zipped), "\nWarning: headers already sent"...),
		"gzip, br":                encode(zipped, brotli.NewWriter),
		"deflate":                 encode(page, zlib.NewWriter),
		"deflate; raw":            encode(page, func(w io.Writer) *flate.Writer { raw, _ := flate.NewWriter(w, 6); return raw }),
		"zstd":                    encode(page, func(w io.Writer) *zstd.Encoder { z, _ := zstd.NewWriter(w); return z }),
		"compress; refused":       page,
		"gzip; cut off, refused":  zipped[:len(zipped)/2],
	}
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		name := request.URL.Query().Get("q")
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: secret, HttpOnly: true})
		w.Header().Set("Content-Encoding", strings.Split(name, ";")[0])
		_, _ = w.Write(cases[name])
	})
	for name := range cases {
		var body []byte
		response, err := r.client.Get(r.server.URL + "/?q=" + url.QueryEscape(name))
		if err == nil {
			body, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		read := err == nil && response.StatusCode == http.StatusOK && bytes.HasPrefix(body, []byte("Hello alias-"))
		if read == strings.HasSuffix(name, "refused") || bytes.Contains(body, []byte(secret)) {
			t.Errorf("%s: got %.60q, %v", name, body, err)
		}
	}
}
