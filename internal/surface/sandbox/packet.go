package sandbox

import (
	"encoding/json"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

const (
	maxPacket = 160 << 10
	maxFiles  = 8
)

// A request is what a container asks of its init.
type request struct {
	Do, Path  string
	Number    int
	Argv, Env []string
	Terminal  bool
}

type response struct {
	Error, Path string
	Number      int
}

func sendPacket(conn *net.UnixConn, content any, files []*os.File) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, file := range files {
			fds[i] = int(file.Fd())
		}
		rights = unix.UnixRights(fds...)
	}
	_, _, err = conn.WriteMsgUnix(data, rights, nil)
	return err
}

func receivePacket(conn *net.UnixConn, content any) (files []*os.File, err error) {
	data, control := make([]byte, maxPacket), make([]byte, unix.CmsgSpace(4*maxFiles))
	size, controlSize, _, _, err := conn.ReadMsgUnix(data, control)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, io.EOF
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlSize]) // the kernel wrote them
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	return files, json.Unmarshal(data[:size], content)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
