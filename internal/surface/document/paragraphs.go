package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"strconv"
	"strings"
)

// outlineParagraphs returns "" for an archive that is no document.
func outlineParagraphs(out *lines, archive *zip.Reader) (of string, err error) {
	for _, part := range sortedParts(archive) {
		if !textParts.MatchString(part.Name) {
			continue
		}
		content, err := readPart(archive, part.Name)
		if err != nil {
			return "", errDamagedXML
		}
		texts, err := paragraphs(content)
		if of = "paragraphs"; err == nil && len(texts) > 0 && part.Name != "content.xml" && part.Name != "word/document.xml" {
			err = out.add("(in %s)", part.Name)
		}
		for i := 0; i < len(texts) && err == nil; i++ {
			err = out.add("%s", texts[i])
		}
		if err != nil {
			return "", err
		}
	}
	return of, nil
}

// paragraphs returns those with text. Office and OpenDocument both call one p. One inside another, as a comment is, parts it.
func paragraphs(content []byte) (texts []string, err error) {
	var text strings.Builder
	depth := 0
	flush := func(change int) {
		if depth += change; strings.TrimSpace(text.String()) != "" {
			texts = append(texts, text.String())
		}
		text.Reset()
	}
	err = eachToken(xml.NewDecoder(bytes.NewReader(content)), func(token xml.Token) error {
		switch t := token.(type) {
		case xml.CharData:
			if depth > 0 {
				text.Write(t)
			}
		case xml.StartElement:
			switch t.Name.Local {
			case "p", "h":
				flush(1)
			case "s":
				count, _ := strconv.Atoi(attribute(t, "c"))
				text.WriteString(strings.Repeat(" ", min(max(1, count), 1000)))
			case "tab":
				if attribute(t, "pos") == "" { // or it is a tab stop
					text.WriteString("\t")
				}
			case "br", "line-break":
				text.WriteString("\n")
			case "delText":
				text.WriteString("[struck out: ")
			case "vanish":
				text.WriteString("[hidden:] ")
			}
		case xml.EndElement:
			switch t.Name.Local {
			case "p", "h":
				flush(-1)
			case "delText":
				text.WriteString("]")
			}
		}
		return nil
	})
	return texts, err
}
