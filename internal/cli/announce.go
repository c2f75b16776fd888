package cli

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// announce leaves a node's URL in the data folder for `interlock console`. The
// file is locked while the node lives, so a sign-in code never goes to whatever
// has a dead node's port.
func announce(dir, url string) (withdraw func()) {
	file, err := os.CreateTemp(dir, fmt.Sprintf("node-%d-*.url", time.Now().UnixMilli()))
	if err == nil {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	if err == nil {
		_, err = file.WriteString(url + "\n")
	}
	if err != nil {
		warn("`interlock console` will not find this process: %v", err)
		return func() {}
	}
	return func() { _, _ = os.Remove(file.Name()), file.Close() }
}

// liveNodes returns the URLs of the nodes that use dir, the oldest and so the likeliest to last first. It clears away those of dead ones.
func liveNodes(dir string) (urls []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if announced, _ := filepath.Match("node-*.url", entry.Name()); !announced {
			continue
		}
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			continue
		}
		text, _ := io.ReadAll(file)
		if url, complete := strings.CutSuffix(string(text), "\n"); complete {
			if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
				urls = append(urls, url)
			} else {
				_ = os.Remove(file.Name())
			}
		}
		_ = file.Close()
	}
	return urls
}

func portsOf(urls []string) (ports []uint16) {
	for _, url := range urls {
		if address, err := netip.ParseAddrPort(addressOf(url)); err == nil {
			ports = append(ports, address.Port())
		}
	}
	return ports
}

func addressOf(url string) string {
	_, address, _ := strings.Cut(url, "://")
	return address
}
