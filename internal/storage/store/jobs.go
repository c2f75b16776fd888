package store

import (
	"context"
	"database/sql"
	"log/slog"
	"os"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// A Queue runs durable jobs, by River, on whichever node is free. A job holds
// only an effect's id: the effect's own row says what is left to do, so a job
// that runs twice does no harm.
type Queue struct{ client *river.Client[*sql.Tx] }

// A Job works on an effect, and returns how long to wait before it runs again, or 0 if it is done.
type Job func(context.Context, Ref) (again time.Duration, err error)

// Jobs are the kinds of work on an effect.
type Jobs struct {
	Readback Job
	// Replay plays the approved writes of that effect's target, so it may run for as long as a session.
	Replay Job
	// Run is given a run's id in place of an effect's, and sends a part of its rows.
	Run Job
}

type readbackArgs struct{ Effect Ref }

func (readbackArgs) Kind() string { return "readback" }
func (a readbackArgs) ref() Ref   { return a.Effect }

type replayArgs struct{ Effect Ref }

func (replayArgs) Kind() string { return "replay" }
func (a replayArgs) ref() Ref   { return a.Effect }

type runArgs struct{ Run Ref }

func (runArgs) Kind() string { return "run" }
func (a runArgs) ref() Ref   { return a.Run }

type jobArgs interface {
	river.JobArgs
	ref() Ref
}

type worker[A jobArgs] struct {
	river.WorkerDefaults[A]
	job     Job
	timeout time.Duration
}

func (w *worker[A]) Timeout(*river.Job[A]) time.Duration { return w.timeout }

func (w *worker[A]) Work(ctx context.Context, j *river.Job[A]) error {
	again, err := w.job(ctx, j.Args.ref())
	if err == nil && again > 0 || ctx.Err() != nil {
		return river.JobSnooze(again)
	}
	return err
}

// MaxReplays is how many replay jobs a node should work on at once, to leave the other workers for readbacks.
const MaxReplays = 4

// MaxRunJobs is the same for the jobs of runs.
const MaxRunJobs = 16

// StartQueue runs jobs until Stop.
func (s *Store) StartQueue(ctx context.Context, jobs Jobs) (*Queue, error) {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(s.writers)
	if s.postgres {
		driver = riverdatabasesql.New(s.writers)
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	if err := s.migrateQueue(ctx, driver, logger); err != nil {
		return nil, unavailable(err)
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker[readbackArgs]{job: jobs.Readback, timeout: time.Minute})
	river.AddWorker(workers, &worker[replayArgs]{job: jobs.Replay, timeout: 2 * time.Hour})
	river.AddWorker(workers, &worker[runArgs]{job: jobs.Run, timeout: -1})
	client, err := river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4 + MaxReplays + MaxRunJobs}}, Logger: logger,
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond, PollOnly: true,
		JobTimeout: time.Minute, RescueStuckJobsAfter: 2 * time.Minute,
	})
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	return &Queue{client}, unavailable(err)
}

func (s *Store) migrateQueue(ctx context.Context, driver riverdriver.Driver[*sql.Tx], logger *slog.Logger) (err error) {
	var unlock func()
	if s.postgres {
		unlock, err = s.lockPostgres(ctx)
	} else {
		unlock, err = lockFile(s.path + ".lock")
	}
	if err != nil {
		return err
	}
	defer unlock()
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// AddReadback queues an effect's readback, if the transaction commits.
func (q *Queue) AddReadback(t *Tx, effectID string) error {
	return q.add(t, readbackArgs{Ref{t.tenant, effectID}})
}

// AddReplay queues the replay of an effect and of those behind it, if the transaction commits.
func (q *Queue) AddReplay(t *Tx, effectID string) error {
	return q.add(t, replayArgs{Ref{t.tenant, effectID}})
}

// AddRun queues work on a run, if the transaction commits.
func (q *Queue) AddRun(t *Tx, runID string) error { return q.add(t, runArgs{Ref{t.tenant, runID}}) }

func (q *Queue) add(t *Tx, args river.JobArgs) error {
	_, err := q.client.InsertTx(t.ctx, t.writing, args, nil)
	return failure(t.ctx, err)
}

// Stop interrupts running jobs, which stay queued.
func (q *Queue) Stop() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = q.client.StopAndCancel(ctx)
}
