package document

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// As the only argument, each of these makes this binary the parser, for Read or for Outline.
const (
	parserMarker   = "__read-document"
	outlinerMarker = "__outline-document"
)

// This runs at start-up so that every binary which can call Read can also be its parser.
func init() {
	if len(os.Args) != 2 || os.Args[1] != parserMarker && os.Args[1] != outlinerMarker {
		return
	}
	debug.SetMemoryLimit(memoryLimit / 2)            // collect garbage well before the hard limit
	time.AfterFunc(timeLimit, func() { os.Exit(1) }) // with no sandbox, it could outlive its parent
	if err := serve(os.Args[1], os.NewFile(3, "input"), os.NewFile(4, "output")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(marker string, input io.Reader, output io.Writer) error {
	data, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	var said answer
	if marker == outlinerMarker {
		said, err = outline(data)
	} else {
		said.Text, err = parse(data)
	}
	if err != nil {
		said = answer{Refusal: err.Error()}
	} else if len(said.Text) > maxText {
		said = answer{Refusal: errTooLong.Error()}
	}
	return gob.NewEncoder(output).Encode(said)
}

var errTooLong = fmt.Errorf("it has more than %d MiB of text", maxText>>20)

// parse goes by a file's content, since its name is whatever the page chose.
func parse(data []byte) (string, error) {
	switch {
	case isArchive(data):
		return workbookText(data)
	case isPDF(data):
		return pdfText(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return "", errors.New("it is an encrypted Office file, or one in an old format such as .xls")
	}
	text, err := plainText(data)
	return lineEnds.Replace(text), err
}

// lineEnds has a lone carriage return end a line too, as in Excel's CSV for the Macintosh.
var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// isPDF allows for what a server printed before the file, as PDF readers do.
func isPDF(data []byte) bool {
	const header, slack = "%PDF-", 1024
	return bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte(header)) ||
		bytes.Contains(data[:min(len(data), slack)], []byte(header)) && bytes.Contains(data[max(0, len(data)-slack):], []byte("%%EOF"))
}

func plainText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("it is not text, CSV, an .xlsx workbook or a PDF")
	}
	if utf8.Valid(data) {
		return string(data), nil
	}
	data, err = charmap.Windows1252.NewDecoder().Bytes(data)
	return "(not UTF-8, so read as Windows-1252: letters beyond ASCII may be wrong)\n" + string(data), err
}
