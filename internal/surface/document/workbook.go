package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const maxUnpacked = 100 << 20

var errDamagedWorkbook = errors.New("it is a damaged workbook or archive")

func openWorkbook(data []byte) (*excelize.File, error) {
	if err := checkArchive(data); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return nil, errDamagedWorkbook
	}
	return book, nil
}

// workbookText has a line for each row that is not empty, with its cells as a spreadsheet shows them.
func workbookText(data []byte) (string, error) {
	book, err := openWorkbook(data)
	if err != nil {
		return "", err
	}
	defer func() { _ = book.Close() }()
	var text strings.Builder
	for _, name := range book.GetSheetList() {
		if visible, err := book.GetSheetVisible(name); err == nil && !visible {
			text.WriteString("(a hidden sheet is left out)\n")
			continue
		}
		fmt.Fprintf(&text, "sheet %q\n", name)
		if err := writeSheet(&text, book, name); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

func writeSheet(text *strings.Builder, book *excelize.File, name string) error {
	rows, err := book.Rows(name)
	if err != nil {
		return errDamagedWorkbook
	}
	defer func() { _ = rows.Close() }()
	for number := 1; rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return errDamagedWorkbook
		}
		if len(cells) > 0 {
			fmt.Fprintf(text, "row %d: %s\n", number, strings.Join(cells, " | "))
		}
		if text.Len() > maxText {
			return errTooLong
		}
	}
	if rows.Error() != nil {
		return errDamagedWorkbook
	}
	return nil
}

// openArchive goes by the sizes that the archive declares, since archive/zip reads no more than those.
func openArchive(data []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamagedWorkbook
	}
	room := uint64(maxUnpacked)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)
		}
		if room -= part.UncompressedSize64; part.Flags&1 != 0 {
			return nil, errors.New("it is an encrypted archive")
		}
	}
	return archive, nil
}

func isWorkbook(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml") })
}

func checkArchive(data []byte) error {
	archive, err := openArchive(data)
	if err != nil {
		return err
	}
	if !isWorkbook(archive) {
		return errors.New("it is an archive or an Office file, but not an .xlsx workbook")
	}
	for _, part := range archive.File {
		isSheet := strings.Contains(part.Name, "worksheets") && strings.HasSuffix(part.Name, ".xml")
		if isSheet && checkXML(part) != nil {
			return errDamagedWorkbook
		}
	}
	return nil
}

// checkXML finds a sheet that breaks off, which excelize would take for a shorter one.
func checkXML(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder.Decode(&struct{}{})
}
