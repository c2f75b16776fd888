package sheet

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"interlock/internal/fault"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes a file, and ends its lines with "\n". It never guesses an encoding, which could misread names.
func Text(data []byte, encoding string) (string, error) {
	if len(data) > MaxSize {
		return "", fault.New(fault.LimitReached, "the file is larger than %d MiB", MaxSize>>20).Next("Split the file.")
	}
	encoding = cmp.Or(encoding, "utf-8")
	named, err := htmlindex.Get(encoding)
	if err != nil {
		return "", invalid("%q is not an encoding", fault.Clip(encoding, 40)).Next("Give --encoding a name such as utf-8, windows-1252 or shift_jis.")
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), data)
	if err != nil {
		return "", invalid("the file is not %s text: %v", encoding, err).Next("Save it as CSV UTF-8.")
	}
	text := lineEnds.Replace(string(decoded))
	lineAt := func(offset int) int { return 1 + strings.Count(text[:offset], "\n") }
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", invalid("line %d holds a zero byte, so this is not text", lineAt(at)).
			Next("Save a workbook as CSV UTF-8, or run it with --xlsx. For UTF-16 with no byte order mark, give --encoding utf-16le.")
	}
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 {
		return "", invalid("line %d holds a character that is not %s, or was lost before", lineAt(at), encoding).
			Next("Save the file as CSV UTF-8, or name its encoding, as in --encoding windows-1252.")
	}
	return text, nil
}

var (
	sepLine        = regexp.MustCompile(`^(?i)"?sep=(.)"?[,;\t]*(?m:$)`)
	delimiterNames = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t"}
	delimiterSigns = ",;\t|:^~"
)

// possibleDelimiters also blanks Excel's sep= line, so that later lines keep their numbers.
func possibleDelimiters(text, option string) (string, []rune, error) {
	if found := sepLine.FindStringSubmatch(text); found != nil {
		text, option = text[len(found[0]):], cmp.Or(option, found[1])
	}
	if option == "" {
		return text, []rune{',', ';', '\t'}, nil
	}
	sign := cmp.Or(delimiterNames[strings.ToLower(option)], option)
	if len(sign) != 1 || !strings.Contains(delimiterSigns, sign) {
		return "", nil, invalid("%q cannot be the delimiter", fault.Clip(option, 20)).Next("Give --delimiter as comma, semicolon, tab, or one of | : ^ ~.")
	}
	return text, []rune(sign), nil
}
