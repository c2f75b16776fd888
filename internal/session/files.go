package session

import (
	"os"
	"path/filepath"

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

func (s *session) keep(item evidence.Item, data []byte) (evidence.Item, error) {
	en := s.host.engine
	return en.Evidence.Put(s.life, s.tenant(), s.scope.Session, item, data, func(tx *store.Tx) error { return en.CheckSession(tx, s.scope.Session) })
}

func (s *session) onDownload(file surface.File) error {
	if err := policy.AllowFile(file.Name, file.Data); err != nil {
		return err
	}
	item, err := s.keep(evidence.Item{Handle: store.NewID(evidence.Download), Name: file.Name}, file.Data)
	if err == nil {
		s.mu.Lock()
		s.downloads = append(s.downloads, item)
		s.mu.Unlock()
	}
	return err
}

func (s *session) takeDownloads() (downloads []evidence.Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	downloads, s.downloads = s.downloads, nil
	return downloads
}
