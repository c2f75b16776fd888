package cli

import (
	"github.com/spf13/cobra"

	"interlock/internal/identity"
)

func (o *options) keyCreateCommand() *cobra.Command {
	var name, role string
	cmd := &cobra.Command{
		Use: "create --name NAME --role ROLE", Short: "Make a key and print it; it cannot be shown again", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.openStorage(cmd.Context())
			if err != nil {
				return err
			}
			defer s.close()
			key, err := s.directory.CreateKey(cmd.Context(), o.tenant, name, identity.Role(role))
			if err != nil {
				return err
			}
			if o.json {
				return printJSON(map[string]string{"key": key, "name": name, "role": role, "tenant": o.tenant})
			}
			say("%s", key)
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "who holds it, as records will name them")
	cmd.Flags().StringVar(&role, "role", "", "agent, approver, auditor or admin")
	return cmd
}
