package document

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"interlock/internal/surface"
)

// Outline returns a line for each cell, paragraph or row of a file, hidden ones too, so that two versions can be compared.
// It reads workbooks (.xlsx, .ods), documents (.docx, .odt, .pptx, PDF) and SQLite databases. For any other file it returns nothing.
func Outline(ctx context.Context, file surface.Document) (surface.Outline, error) {
	if !isArchive(file.Data) && !isDatabase(file.Data) && !isPDF(file.Data) {
		return surface.Outline{}, nil
	}
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(file); err != nil {
		return surface.Outline{}, err
	}
	said, err := run(ctx, outlinerMarker, request.Bytes(), false)
	return surface.Outline{Of: said.Of, Text: said.Text}, err
}

func isArchive(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// outline runs in the sandbox.
func outline(request []byte) (said answer, err error) {
	var file surface.Document
	if err := gob.NewDecoder(bytes.NewReader(request)).Decode(&file); err != nil {
		return said, err
	}
	var out lines
	switch {
	case isDatabase(file.Data):
		said.Of, err = "rows", outlineDatabase(&out, file)
	case isArchive(file.Data):
		said.Of, err = outlineArchive(&out, file.Data)
	default:
		said.Of = "lines of text"
		said.Text, err = pdfText(file.Data)
		return said, err
	}
	said.Text = out.String()
	return said, err
}

// lines is an outline as it grows.
type lines struct{ strings.Builder }

// add keeps a line to one line, so that no text can pass for another cell or row.
func (l *lines) add(format string, args ...any) error {
	for _, r := range fmt.Sprintf(format, args...) {
		if unicode.IsControl(r) && r != '\t' || r == '\u2028' || r == '\u2029' {
			l.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			l.WriteRune(r)
		}
	}
	if l.WriteByte('\n'); l.Len() > maxText {
		return errTooLong
	}
	return nil
}

var (
	// textParts hold paragraphs.
	textParts = regexp.MustCompile(`^(word/(document|header|footer|footnotes|endnotes|comments)\d*|ppt/(slides|notesSlides)/\w+|content|styles)\.xml$`)
	// foreignParts are macros, links to other files, pictures and embedded files.
	foreignParts = regexp.MustCompile(`(?i)vbaProject|macrosheets/|^(Basic|Scripts|Pictures|Object \d+)/|/(embeddings|externalLinks|media|activeX)/|/connections\.xml`)
)

func outlineArchive(out *lines, data []byte) (of string, err error) {
	archive, err := openArchive(data)
	if err != nil {
		return "", err
	}
	kind, _ := readPart(archive, "mimetype")
	switch {
	case isWorkbook(archive):
		of, err = "cells", outlineWorkbook(out, data)
	case bytes.Contains(kind, []byte("opendocument.spreadsheet")):
		of, err = "cells", outlineSpreadsheet(out, archive)
	default:
		of, err = outlineParagraphs(out, archive)
	}
	for _, part := range sortedParts(archive) {
		if err == nil && of != "" && foreignParts.MatchString(part.Name) && part.UncompressedSize64 > 0 {
			var content []byte
			if content, err = readPart(archive, part.Name); err == nil {
				err = out.add("(macro, link or embedded file) %s: %d bytes, SHA-256 %.8x…", part.Name, len(content), sha256.Sum256(content))
			}
		}
	}
	return of, err
}

func readPart(archive *zip.Reader, name string) ([]byte, error) {
	part, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(part)
	return data, errors.Join(err, part.Close())
}

func sortedParts(archive *zip.Reader) []*zip.File {
	return slices.SortedFunc(slices.Values(archive.File), func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
}
