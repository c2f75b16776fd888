package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"
)

// addCell gives what a cell shows and, where that is not all, what it holds. Its row and column count from 1.
func (l *lines) addCell(sheet string, row, column int, shown, stored, formula string) error {
	name, err := excelize.CoordinatesToCellName(column, row)
	switch {
	case shown+stored+formula == "":
		return nil
	case err != nil:
		return errDamagedWorkbook
	case formula != "":
		return l.add("%s!%s: =%s → %s", sheet, name, formula, shown)
	case stored != "" && stored != shown:
		return l.add("%s!%s: %s (stored as %s)", sheet, name, shown, stored)
	}
	return l.add("%s!%s: %s", sheet, name, shown)
}

func outlineWorkbook(out *lines, data []byte) error {
	book, err := openWorkbook(data)
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }()
	for _, sheet := range book.GetSheetList() {
		visible, _ := book.GetSheetVisible(sheet)
		if err := out.add("sheet %q%s", sheet, map[bool]string{false: ", hidden"}[visible]); err != nil {
			return err
		}
		stored, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
		if err != nil {
			return errDamagedWorkbook
		}
		for y, row := range stored {
			for x, value := range row {
				name, _ := excelize.CoordinatesToCellName(x+1, y+1) // addCell says if there is none
				shown, _ := book.GetCellValue(sheet, name)
				formula, _ := book.GetCellFormula(sheet, name)
				if err := out.addCell(sheet, y+1, x+1, shown, value, formula); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// An openCell is OpenDocument's. A run of equal cells is stored once, and so is a run of rows.
type openCell struct {
	Repeated   int    `xml:"number-columns-repeated,attr"`
	Formula    string `xml:"formula,attr"`
	Value      string `xml:"value,attr"`
	Date       string `xml:"date-value,attr"`
	Text       string `xml:"string-value,attr"`
	Paragraphs []byte `xml:",innerxml"`
}

type openRow struct {
	Repeated int        `xml:"number-rows-repeated,attr"`
	Cells    []openCell `xml:",any"`
}

func outlineSpreadsheet(out *lines, archive *zip.Reader) error {
	content, err := readPart(archive, "content.xml")
	if err != nil {
		return errDamagedWorkbook
	}
	decoder, sheet, y := xml.NewDecoder(bytes.NewReader(content)), "", 1
	return eachToken(decoder, func(token xml.Token) error {
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "table":
			sheet, y = attribute(start, "name"), 1
			return out.add("sheet %q", sheet)
		case "table-row":
			var row openRow
			if decoder.DecodeElement(&row, &start) != nil {
				return errDamagedWorkbook
			}
			first := y
			y += max(1, row.Repeated)
			return row.addTo(out, sheet, first)
		}
		return nil
	})
}

func (r openRow) addTo(out *lines, sheet string, first int) error {
	for y := first; y < first+max(1, r.Repeated); y++ {
		x, before := 1, out.Len()
		for _, c := range r.Cells {
			texts, err := paragraphs(c.Paragraphs)
			shown, stored := strings.Join(texts, "\n"), cmp.Or(c.Value, c.Date, c.Text)
			for i := 0; i < max(1, c.Repeated) && shown+stored+c.Formula != "" && err == nil; i++ {
				err = out.addCell(sheet, y, x+i, shown, stored, strings.TrimPrefix(c.Formula, "of:="))
			}
			if x += max(1, c.Repeated); err != nil {
				return err
			}
		}
		if out.Len() == before { // a million empty rows end most sheets
			break
		}
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

var errDamagedXML = errors.New("it is damaged")

func eachToken(decoder *xml.Decoder, visit func(xml.Token) error) error {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errDamagedXML
		}
		if err := visit(token); err != nil {
			return err
		}
	}
}
