package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	memoryInterval = 250 * time.Millisecond
	spareThreads   = 4
)

// A keeper is a room's process 1. The room's programs can neither trace nor kill it, so they cannot forge an exit status.
type keeper struct {
	mu          sync.Mutex
	reporters   map[int]*os.File // by process id
	outOfMemory bool
}

func keep(processes string, memory uint64) error {
	most, err := strconv.ParseUint(processes, 10, 64)
	if err != nil {
		return err
	}
	file := os.NewFile(3, "control")
	control, err := net.FileConn(file)
	runtime.GOMAXPROCS(1)
	reserveThreads()
	if err := errors.Join(err, file.Close(), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most})); err != nil {
		return err
	}
	k := &keeper{reporters: map[int]*os.File{}}
	signal.Notify(make(chan os.Signal, 1)) // or Go would obey them
	go k.watch(memory)
	for {
		var o order
		files, err := receivePacket(control.(*net.UnixConn), &o)
		if err != nil {
			return err
		}
		a, given, err := k.obey(o, files)
		if err != nil {
			a.Error = err.Error()
		}
		err = sendPacket(control.(*net.UnixConn), a, given)
		if closeAll(given); err != nil {
			return err
		}
	}
}

// reserveThreads leaves Go some idle threads, since it could start none once programs have used up the room's.
func reserveThreads() {
	var locked, done sync.WaitGroup
	locked.Add(spareThreads)
	for range spareThreads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
}

func (k *keeper) obey(o order, files []*os.File) (a answer, given []*os.File, err error) {
	var fd int
	switch o.Do {
	case "run":
		a.Number, err = k.run(o, files[0], files[1:])
		return a, nil, err
	case "clear":
		k.clear()
		return a, nil, nil
	case "executable":
		a.Path, err = os.Readlink(fmt.Sprintf("/proc/%d/exe", o.Number))
		return a, nil, err
	case "open":
		fd, err = unix.Open(o.Path, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	case "listen":
		if fd, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err == nil {
			err = errors.Join(unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: o.Number}), unix.Listen(fd, 16))
		}
	default:
		if fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err == nil {
			err = unix.Connect(fd, &unix.SockaddrUnix{Name: o.Path})
		}
	}
	if err != nil {
		_ = unix.Close(fd)
		return a, nil, err
	}
	return a, []*os.File{os.NewFile(uintptr(fd), o.Do)}, nil
}

func (k *keeper) run(o order, reporter *os.File, files []*os.File) (int, error) {
	defer closeAll(files)
	attributes := &syscall.ProcAttr{Dir: Work, Env: o.Env, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: o.Terminal}}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	pid, err := syscall.ForkExec(o.Path, o.Argv, attributes)
	if err != nil {
		return 0, errors.Join(err, reporter.Close())
	}
	k.reporters[pid], k.outOfMemory = reporter, false
	return pid, nil
}

// reap reports the processes that have ended, and says whether any are left.
func (k *keeper) reap(options int) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, options|unix.WALL, nil)
		if pid <= 0 && !errors.Is(err, unix.EINTR) {
			return err == nil
		}
		if reporter := k.reporters[pid]; reporter != nil {
			exit := Exit{Code: status.ExitStatus(), OutOfMemory: k.outOfMemory}
			if status.Signaled() {
				exit.Code = 128 + int(status.Signal())
			}
			_, _ = json.NewEncoder(reporter).Encode(exit), reporter.Close()
			delete(k.reporters, pid)
		}
	}
}

// clear relies on the kernel to signal all processes at once, so that none escapes by forking.
func (k *keeper) clear() {
	_ = unix.Kill(-1, unix.SIGKILL)
	k.reap(0)
}

// watch reaps, and ends all programs if together they use too much memory, which no resource limit bounds.
func (k *keeper) watch(memory uint64) {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	for tick := time.Tick(memoryInterval); ; {
		select {
		case <-ended:
			k.reap(unix.WNOHANG)
		case <-tick:
			if k.reap(unix.WNOHANG) && memoryInUse() > memory {
				k.mu.Lock()
				k.outOfMemory = true
				k.mu.Unlock()
				_ = unix.Kill(-1, unix.SIGKILL)
			}
		}
	}
}

var heldMemory = regexp.MustCompile(`Rss(?:Anon|Shmem):\s+(\d+)`)

func memoryInUse() (total uint64) {
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		text, _ := os.ReadFile(file) // it may have ended
		for _, found := range heldMemory.FindAllSubmatch(text, -1) {
			kib, _ := strconv.ParseUint(string(found[1]), 10, 64)
			total += kib << 10
		}
	}
	return total
}
