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

// A containerInit is a container's process 1. The container's programs can neither trace nor kill it, so they cannot forge an exit status.
type containerInit struct {
	mu          sync.Mutex
	reporters   map[int]*os.File // by process id
	outOfMemory bool
	killScore   *os.File // its oom_score_adj, which it cannot open once it is untraceable
}

func serveContainer(processLimit, memoryLimit string) error {
	var most, memory uint64
	if _, err := fmt.Sscan(processLimit+" "+memoryLimit, &most, &memory); err != nil {
		return err
	}
	file := os.NewFile(3, "control")
	control, err := net.FileConn(file)
	killScore, _ := os.OpenFile("/proc/self/oom_score_adj", os.O_RDWR, 0) // without it, the kernel chooses by size
	runtime.GOMAXPROCS(1)
	reserveThreads()
	if err := errors.Join(err, file.Close(), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most}), unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: memory, Max: memory})); err != nil {
		return err
	}
	c := &containerInit{reporters: map[int]*os.File{}, killScore: killScore}
	signal.Notify(make(chan os.Signal, 1)) // or Go would exit on them
	go c.watch(memory)
	for {
		var req request
		files, err := receivePacket(control.(*net.UnixConn), &req)
		if err != nil {
			return err
		}
		a, given, err := c.handle(req, files)
		if err != nil {
			a.Error = err.Error()
		}
		err = sendPacket(control.(*net.UnixConn), a, given)
		if closeAll(given); err != nil {
			return err
		}
	}
}

// reserveThreads leaves Go some idle threads, since it could start none once programs have used up the container's.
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

func (c *containerInit) handle(req request, files []*os.File) (a response, given []*os.File, err error) {
	var fd int
	switch req.Do {
	case "run":
		a.Number, err = c.run(req, files[0], files[1:])
		return a, nil, err
	case "clear":
		c.clear()
		return a, nil, nil
	case "executable":
		a.Path, err = os.Readlink(fmt.Sprintf("/proc/%d/exe", req.Number))
		return a, nil, err
	case "open":
		fd, err = unix.Open(req.Path, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	case "listen":
		if fd, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err == nil {
			err = errors.Join(unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: req.Number}), unix.Listen(fd, 16))
		}
	default:
		if fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err == nil {
			err = unix.Connect(fd, &unix.SockaddrUnix{Name: req.Path})
		}
	}
	if err != nil {
		_ = unix.Close(fd)
		return a, nil, err
	}
	return a, []*os.File{os.NewFile(uintptr(fd), req.Do)}, nil
}

func (c *containerInit) run(req request, reporter *os.File, files []*os.File) (int, error) {
	defer closeAll(files)
	attributes := &syscall.ProcAttr{Dir: Work, Env: req.Env, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: req.Terminal}}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A program inherits the highest score, so that a full cgroup ends it and not the container.
	own := make([]byte, 8)
	size, _ := c.killScore.ReadAt(own, 0)
	_, _ = c.killScore.WriteAt([]byte("1000"), 0)
	pid, err := syscall.ForkExec(req.Path, req.Argv, attributes)
	_, _ = c.killScore.WriteAt(own[:size], 0)
	if err != nil {
		return 0, errors.Join(err, reporter.Close())
	}
	c.reporters[pid], c.outOfMemory = reporter, false
	return pid, nil
}

// reap reports the processes that have ended, and says whether any are left.
func (c *containerInit) reap(options int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, options|unix.WALL, nil)
		if pid <= 0 && !errors.Is(err, unix.EINTR) {
			return err == nil
		}
		if reporter := c.reporters[pid]; reporter != nil {
			exit := Exit{Code: status.ExitStatus(), OutOfMemory: c.outOfMemory}
			if status.Signaled() {
				exit.Code = 128 + int(status.Signal())
			}
			_, _ = json.NewEncoder(reporter).Encode(exit), reporter.Close()
			delete(c.reporters, pid)
		}
	}
}

// clear relies on the kernel to signal all processes at once, so that none escapes by forking.
func (c *containerInit) clear() {
	_ = unix.Kill(-1, unix.SIGKILL)
	c.reap(0)
}

// watch reaps, and ends all programs if together they use too much memory, which no resource limit bounds.
func (c *containerInit) watch(memory uint64) {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	for tick := time.Tick(memoryInterval); ; {
		select {
		case <-ended:
			c.reap(unix.WNOHANG)
		case <-tick:
			if c.reap(unix.WNOHANG) && memoryInUse() > memory {
				c.mu.Lock()
				c.outOfMemory = true
				c.mu.Unlock()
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
