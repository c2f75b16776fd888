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

type readbackArgs struct{ Effect Ref }

func (readbackArgs) Kind() string { return "readback" }

// StartQueue runs jobs until Stop.
func (s *Store) StartQueue(ctx context.Context, job Job) (*Queue, error) {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(s.writers)
	if s.postgres {
		driver = riverdatabasesql.New(s.writers)
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	if err := s.migrateQueue(ctx, driver, logger); err != nil {
		return nil, unavailable(err)
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, j *river.Job[readbackArgs]) error {
		again, err := job(ctx, j.Args.Effect)
		if err == nil && again > 0 || ctx.Err() != nil {
			return river.JobSnooze(again)
		}
		return err
	}))
	client, err := river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}}, Logger: logger,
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

// Add queues the job for an effect, if the transaction commits.
func (q *Queue) Add(t *Tx, effectID string) error {
	_, err := q.client.InsertTx(t.ctx, t.writing, readbackArgs{Ref{t.tenant, effectID}}, nil)
	return failure(t.ctx, err)
}

// Stop interrupts running jobs, which stay queued.
func (q *Queue) Stop() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = q.client.StopAndCancel(ctx)
}
