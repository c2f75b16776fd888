package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
)

// jobTimeout is how long an action waits for its command, so that its caller does not give up first.
const jobTimeout = 42 * time.Second

// A Job is a command whose output is kept. Nothing that it starts outlives it.
type Job struct {
	// Line is the command, for people.
	Line string

	container *Container
	done      chan struct{}
	outcome   string
	err       error // for the action, or the wait, that sees it end

	mu      sync.Mutex
	output  []byte
	stopped string // why, if it was
}

const passed = "exit status 0"

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// CommandLine spells a command so that its words can be told apart.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		if words[i] = word; !plainWord.MatchString(word) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Run runs a listed command in the present sandbox. It may still be running when Run returns.
func (b *Base) Run(ctx context.Context, argv []string) (err error) {
	shared, source := b.settleCache(), b.source
	if b.Job, err = b.startJob(b.Container, argv, func(*Job) error {
		if shared {
			b.warm(source)
		}
		return nil
	}); err != nil {
		return err
	}
	return b.awaitJob(ctx, jobTimeout)
}

func (b *Base) startJob(container *Container, argv []string, then func(*Job) error) (*Job, error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = nothing.Close() }()
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	_ = input.Chmod(0o666) // so that the sandbox's user can open it as /dev/stderr
	process, err := container.Start(argv, false, nothing, input, input)
	if _ = input.Close(); err != nil {
		return nil, errors.Join(err, output.Close())
	}
	j, limits := &Job{Line: CommandLine(argv), container: container, done: make(chan struct{})}, b.Config.Setup.Limits
	timer := time.AfterFunc(limits.Command, func() { j.stop("it ran for longer than " + limits.Command.String()) })
	var reading sync.WaitGroup
	reading.Go(func() { j.collect(output, limits.Output, b.Stir) })
	b.closing.Go(func() {
		<-process.Done
		timer.Stop()
		_ = container.Clear() // if that fails, the container has gone
		reading.Wait()
		if process.Exit.OutOfMemory {
			j.stop("it used more than " + humanize.IBytes(limits.Memory) + " of memory")
		}
		j.mu.Lock()
		if j.outcome = fmt.Sprint("exit status ", process.Exit.Code); j.stopped != "" {
			j.outcome = "stopped: " + j.stopped
		}
		j.mu.Unlock()
		j.err = then(j)
		close(j.done)
		b.Stir()
	})
	return j, nil
}

func (j *Job) collect(output *os.File, limit uint64, stir func()) {
	defer func() { _ = output.Close() }()
	for chunk := make([]byte, 32<<10); ; stir() {
		n, err := output.Read(chunk)
		j.mu.Lock()
		j.output = append(j.output, chunk[:n]...)
		full := uint64(len(j.output)) > limit
		j.mu.Unlock()
		if full {
			j.stop("it wrote more than " + humanize.IBytes(limit))
		}
		if err != nil || full {
			return
		}
	}
}

func (j *Job) stop(why string) {
	j.mu.Lock()
	j.stopped = cmp.Or(j.stopped, why)
	j.mu.Unlock()
	_ = j.container.Clear()
}

// Ended reports whether the job has.
func (j *Job) Ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Passed reports whether a job that has ended did so by itself, with status 0.
func (j *Job) Passed() bool { return j.outcome == passed }

// Output returns what it has written so far, as lines with no escape sequences.
func (j *Job) Output() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return Lines(ansi.Strip(string(j.output)))
}

// Status is its command and how that went.
func (j *Job) Status() string {
	if !j.Ended() {
		return "$ " + j.Line + " (still running: wait for it; any other action stops it)"
	}
	return "$ " + j.Line + " (" + j.outcome + ")"
}

// awaitJob returns when the job has ended, or waits on a held write, or the timeout is over.
func (b *Base) awaitJob(ctx context.Context, timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	if err := b.Until(ctx, func() (bool, time.Time) {
		holding, _ := b.Config.Exit.Traffic()
		return b.Job.Ended() || holding && b.Job.isRunning() || time.Now().After(deadline), deadline
	}); err != nil {
		return err
	}
	return b.jobError()
}

func (j *Job) isRunning() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.outcome == ""
}

// jobError returns, once, why a job that has ended has failed its action.
func (b *Base) jobError() (err error) {
	if b.Job != nil && b.Job.Ended() {
		err, b.Job.err = b.Job.err, nil
	}
	return err
}
