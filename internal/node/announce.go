package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"interlock/internal/core/identity"
)

// An Announcement tells other processes on the data folder of a running node.
type Announcement struct {
	URL   string         `json:"url"`
	Trust identity.Trust `json:"trust"`
	// Agent is the process id of the MCP client on its standard input, or 0.
	Agent int32 `json:"agent,omitempty"`
}

// announce leaves it in the data folder. The file is locked while the node
// lives, so a sign-in code never goes to whatever has a dead node's port.
func announce(dir string, a Announcement) (withdraw func(), err error) {
	file, err := os.CreateTemp(dir, fmt.Sprintf("node-%d-*.url", time.Now().UnixMilli()))
	if err != nil {
		return func() {}, err
	}
	withdraw = func() { _, _ = os.Remove(file.Name()), file.Close() }
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return withdraw, err
	}
	return withdraw, json.NewEncoder(file).Encode(a)
}

// Running returns the nodes that use dir, the oldest and so the likeliest to last first. It clears away the files of dead ones.
func Running(dir string) (nodes []Announcement) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if announced, _ := filepath.Match("node-*.url", entry.Name()); !announced {
			continue
		}
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			continue
		}
		var a Announcement
		if text, _ := io.ReadAll(file); strings.HasSuffix(string(text), "\n") { // or it is still being written
			if !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
				_ = os.Remove(file.Name())
			} else if json.Unmarshal(text, &a) == nil {
				nodes = append(nodes, a)
			}
		}
		_ = file.Close()
	}
	return nodes
}

func portsOf(nodes []Announcement) (ports []uint16) {
	for _, node := range nodes {
		if address, err := netip.ParseAddrPort(node.Address()); err == nil {
			ports = append(ports, address.Port())
		}
	}
	return ports
}

// Address returns the node's host and port.
func (a Announcement) Address() string {
	_, address, _ := strings.Cut(a.URL, "://")
	return address
}
