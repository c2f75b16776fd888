package sandbox

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	zoneFolder   = "/usr/share/zoneinfo"
	localZone    = "/etc/localtime"
	localeFolder = "/usr/lib/locale"
)

// Zone returns the host's time zone as a value for TZ: its name where that is known, or else the path of its file.
func Zone() string {
	zone, set := os.LookupEnv("TZ")
	if !set {
		zone = localZone
	}
	if zone = cmp.Or(strings.TrimPrefix(zone, ":"), "UTC"); !filepath.IsAbs(zone) {
		return zone
	}
	file, err := filepath.EvalSymlinks(zone)
	if err != nil {
		return "UTC" // as the C library takes it
	}
	if found := zoneName.FindStringSubmatch(file); found != nil {
		return found[1]
	}
	return file
}

var (
	zoneName   = regexp.MustCompile(`/zoneinfo[^/]*/(?:posix/)?(.+)$`)
	localeName = regexp.MustCompile(`^([a-z]{2,3}(?:_[A-Z]{2})?)(?:[.@]|$)`)
)

// ZoneEnv returns the variables that give a program in a container the host's time zone.
func ZoneEnv() map[string]string {
	if zone := Zone(); !filepath.IsAbs(zone) {
		return map[string]string{"TZ": zone}
	}
	return nil
}

// Language returns the host's language as a tag such as de-DE, or "" if it has chosen none.
func Language() string {
	found := localeName.FindStringSubmatch(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")))
	if found == nil {
		return ""
	}
	return strings.ReplaceAll(found[1], "_", "-")
}

// Locale returns the value of LANG for a program in a container. It is the host's language
// only if that locale is installed, since with a missing one programs cannot read UTF-8.
func Locale() string {
	name := strings.ReplaceAll(Language(), "-", "_")
	if name == "" || !isInstalled(name+".utf8") {
		return "C.UTF-8"
	}
	return name + ".UTF-8"
}

func isInstalled(locale string) bool {
	if _, err := os.Stat(filepath.Join(localeFolder, locale)); err == nil {
		return true
	}
	archive, err := os.Open(filepath.Join(localeFolder, "locale-archive"))
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	names, _ := io.ReadAll(io.LimitReader(archive, 256<<10)) // its index comes first
	return bytes.Contains(names, []byte(locale+"\x00"))
}
