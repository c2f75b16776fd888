package upstream

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const (
	maxEncodings = 4
	// maxZstdWindow is what browsers allow.
	maxZstdWindow = 8 << 20
)

// unreadable are real encodings that we cannot undo, and so cannot search for secrets.
var unreadable = []string{"compress", "x-compress", "dcb", "dcz", "aes128gcm", "exi", "pack200-gzip", "sdch", "bzip2", "x-bzip2", "lzma", "xz"}

// Decoded returns a response's body without its content encodings, which it takes out of the header.
// Like Chromium, it ignores a name that is no encoding, such as "none" or "UTF-8".
func Decoded(response *http.Response) (body io.Reader, err error) {
	names := strings.FieldsFunc(strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ",")), func(r rune) bool { return strings.ContainsRune(", \t", r) })
	response.Header.Del("Content-Encoding")
	if len(names) > maxEncodings {
		return nil, fmt.Errorf("it has more than %d content encodings", maxEncodings)
	}
	body = response.Body
	for _, name := range slices.Backward(names) {
		if slices.Contains(unreadable, name) {
			return nil, fmt.Errorf("it has the content encoding %s, which was not asked for", name)
		}
		decode := decoders[name]
		if decode == nil {
			continue
		}
		response.Header.Del("Content-Length")
		encoded := bufio.NewReader(body)
		if _, err := encoded.Peek(1); errors.Is(err, io.EOF) {
			return http.NoBody, nil
		}
		if body, err = decode(encoded); err != nil {
			return nil, err
		}
	}
	return body, nil
}

var decoders = map[string]func(*bufio.Reader) (io.Reader, error){
	"gzip": gunzip, "x-gzip": gunzip, "deflate": inflate,
	"br": func(r *bufio.Reader) (io.Reader, error) { return brotli.NewReader(r), nil },
	"zstd": func(r *bufio.Reader) (io.Reader, error) { // with one decoder it starts no goroutine, and needs no Close
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	},
}

func gunzip(r *bufio.Reader) (io.Reader, error) {
	_, err := gzip.NewReader(r) // only to read past the header
	return &deflated{flate.NewReader(r), r}, err
}

// inflate takes deflate with its zlib header, or without, as IIS sends it.
func inflate(r *bufio.Reader) (io.Reader, error) {
	if h, _ := r.Peek(2); len(h) == 2 && h[0]&0x8f == 8 && (int(h[0])<<8|int(h[1]))%31 == 0 {
		_, _ = r.Discard(2) // they are buffered
	}
	return &deflated{flate.NewReader(r), r}, nil
}

// A deflated stream ends with its last block. Browsers bear with a wrong or missing checksum, and with stray output after it.
type deflated struct{ data, source io.Reader }

func (d *deflated) Read(p []byte) (int, error) {
	n, err := d.data.Read(p)
	if errors.Is(err, io.EOF) {
		_, _ = io.CopyN(io.Discard, d.source, maxDiscarded) // so that the connection can be used again
	}
	return n, err
}
