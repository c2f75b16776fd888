//go:build !linux

package sandbox

import (
	"context"
	"syscall"
)

// Start fails, since only Linux has the namespaces that seal.
func Start(context.Context, Spec) (*Box, error) { return nil, errNotLinux }

// Cgroup fails likewise.
func Cgroup() (string, error) { return "", errNotLinux }

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func packetPair() ([2]int, error) { return [2]int{}, errNotLinux }

// AsInside runs do, since a program here runs as this process's user.
func AsInside(do func() error) error { return do() }
