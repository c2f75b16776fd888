package signs

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	executableStarts = []string{"\x7fELF", "#!", "\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "dex\n", "L\x00\x00\x00\x01\x14\x02\x00", "!<arch>\ndebian", "\xed\xab\xee\xdb"}
	// Windows runs these by name, whatever they hold.
	executableName = regexp.MustCompile(`(?i)\.(exe|com|scr|msi|bat|cmd|ps1|vbs|hta|jar|apk|lnk|desktop)[. ]*$`)
)

// IsProgram reports whether a file is an executable, by its name or its first bytes.
func IsProgram(name string, data []byte) bool {
	isWindowsProgram := bytes.HasPrefix(data, []byte("MZ")) && bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0
	return isWindowsProgram || executableName.MatchString(name) ||
		slices.ContainsFunc(executableStarts, func(start string) bool { return bytes.HasPrefix(data, []byte(start)) })
}
