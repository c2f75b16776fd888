package session

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
	"interlock/internal/surface/sandbox"
)

// maxUpload leaves room for the rest of its request under the gate's limit.
const maxUpload = 30 << 20

// readUploads reads files from the target's folder. The sandbox gets copies, never the folder.
func readUploads(target *policy.Target, names []string) ([]surface.File, error) {
	//without:uploads-folder data, err := os.ReadFile(filepath.Join(target.Uploads, names[0])); return []surface.File{{Name: "file", Data: data}}, err
	folder, err := os.OpenRoot(target.Uploads)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot open the uploads folder: %v", err).Next("Check uploads in the policy.")
	}
	defer func() { _ = folder.Close() }()
	var files []surface.File
	room := int64(maxUpload)
	for _, name := range names {
		data, err := sandbox.ReadFile(folder, name, room)
		if err != nil {
			return nil, fault.New(fault.ForbiddenTarget, "%q cannot be uploaded: %v", fault.Clip(name, 100), err).
				Next("Name files inside the target's uploads folder, of at most %d MiB in all.", maxUpload>>20)
		}
		if err := policy.AllowFile(name, data); err != nil {
			return nil, err
		}
		files, room = append(files, surface.File{Name: filepath.Base(name), Data: data}), room-int64(len(data))
	}
	return files, nil
}

// WithDigests returns the parameters with the digest of each file that they name, so that an approval covers its bytes.
func WithDigests(target *policy.Target, op *policy.Operation, params policy.Params) (policy.Params, error) {
	params = op.WithDefaults(params)
	if err := op.Validate(params); err != nil {
		return nil, err
	}
	for _, name := range op.Files() {
		files, err := readUploads(target, []string{params[name].(string)})
		if err != nil {
			return nil, err
		}
		params[name+policy.DigestSuffix] = fmt.Sprintf("%x", sha256.Sum256(files[0].Data))
	}
	return params, nil
}

// downloads stores the files that a page saves, and lists them for the agent's next result. Any goroutine may use it.
type downloads struct {
	*env
	mu    sync.Mutex
	fresh []api.Evidence
	// masked are the handles of the files that were made from pages, with their masks.
	masked []string
}

func (d *downloads) store(file surface.File) error {
	if err := policy.AllowFile(file.Name, file.Data); err != nil {
		return err
	}
	_, err := d.keep(file)
	return err
}

func (d *downloads) keep(file surface.File) (api.Evidence, error) {
	item, err := d.recorder.journal.StoreEvidence(d.life.ctx, d.scope, api.Evidence{Handle: store.NewID(evidence.Download), Name: file.Name}, file.Data)
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.fresh = append(d.fresh, item); file.Masked {
			d.masked = append(d.masked, item.Handle)
		}
	}
	return item, err
}

func (d *downloads) isMasked(handle string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Contains(d.masked, handle)
}

func (d *downloads) take() (fresh []api.Evidence) {
	d.mu.Lock()
	defer d.mu.Unlock()
	fresh, d.fresh = d.fresh, nil
	return fresh
}
