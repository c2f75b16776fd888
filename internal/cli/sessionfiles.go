package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

func filesCommand(o *options) *cobra.Command {
	return o.administer("files ID", "List a session's downloads, newest first", cobra.ExactArgs(1),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			if _, err := s.Oversight.Get(ctx, owner, args[0]); err != nil {
				return nil, "", err
			}
			files, err := s.Oversight.Downloads(ctx, owner, args[0])
			return map[string]any{"files": files}, table(files, "the session has no files", "HANDLE\tBYTES\tNAME", func(f api.Evidence) []string {
				return []string{f.Handle, strconv.Itoa(f.Size), f.Name}
			}), err
		})
}

// saveCommand takes the path from the person, since a download's name is the page's choice.
func saveCommand(o *options) *cobra.Command {
	return o.administer("save ID HANDLE FILE", "Save one of a session's downloads as a new file", cobra.ExactArgs(3),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			item, data, err := s.Oversight.Evidence(ctx, owner, args[0], args[1])
			if err != nil {
				return nil, "", err
			}
			if err := writeNewFile(args[2], data); err != nil {
				return nil, "", fault.New(fault.InvalidInput, "cannot save the file: %v", err).Next("Name a file that does not exist yet, in a folder that you can write to.")
			}
			return item, fmt.Sprintf("saved %d bytes as %s", len(data), args[2]), nil
		})
}

func writeNewFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a file would pass for a whole one
	}
	return err
}
