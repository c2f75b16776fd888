package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"interlock/internal/cli/install"
	"interlock/internal/fault"
)

// fromEnvironment gives each flag that was not given the value of INTERLOCK_<NAME>.
func fromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "INTERLOCK_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || f.Changed || f.Name == "version" {
			return
		}
		if errors.Join(flags.Set(f.Name, value), flags.SetAnnotation(f.Name, install.FromEnvironment, nil)) != nil {
			err = fault.New(fault.InvalidInput, "%s is not a value for --%s", name, f.Name).Next("Correct or unset it.")
		}
	})
	return err
}

const needsValue = "needs-value"

// neverEmpty marks flags that name the store, or narrow or check something, where an unset shell variable must not pass for no flag.
func neverEmpty(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{needsValue: {}}
	}
}

func checkValues(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		switch _, needs := f.Annotations[needsValue]; {
		case needs && strings.Trim(f.Value.String(), `[]" `) == "":
			err = fault.New(fault.InvalidInput, "--%s is empty", f.Name).Next("Give it a value, or leave it out.")
		case f.Value.Type() == "duration" && strings.HasPrefix(f.Value.String(), "-"):
			err = fault.New(fault.InvalidInput, "--%s is negative", f.Name).Next("Give a time such as 20s, or 0.")
		}
	})
	return err
}
