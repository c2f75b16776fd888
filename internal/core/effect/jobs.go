package effect

import (
	"context"
	"sync"
	"sync/atomic"

	"interlock/internal/storage/store"
)

// Jobs is this node's share of the durable jobs. It starts only once there is work that the node can do, since it polls the store.
type Jobs struct {
	db   *store.Store
	work store.Jobs

	mu      sync.Mutex
	stopped bool
	queue   atomic.Pointer[store.Queue] // nil until Start
}

// Start lets this node take jobs. A second call does nothing.
func (j *Jobs) Start(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stopped {
		return context.Canceled
	}
	if j.queue.Load() != nil {
		return nil
	}
	queue, err := j.db.StartQueue(ctx, j.work)
	if err == nil {
		j.queue.Store(queue)
	}
	return err
}

// HandleRuns names what works on a run's jobs. It must be called before Start.
func (j *Jobs) HandleRuns(job store.Job) { j.work.Run = job }

// AddRun adds a job for a run.
func (j *Jobs) AddRun(ctx context.Context, run store.Ref) error {
	if err := j.Start(ctx); err != nil {
		return err
	}
	return j.db.Write(ctx, run.Tenant, func(tx *store.Tx) error { return j.queue.Load().AddRun(tx, run.ID) })
}

// Stop interrupts running jobs, which are left for the next node.
func (j *Jobs) Stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stopped = true; j.queue.Load() != nil {
		j.queue.Load().Stop()
	}
}
