package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/session"
)

type options struct {
	data, policy, listen, database, browser, tenant          string
	masterKey, publicURL, webhook, webhookSecret             string
	profile, region, evidence                                string
	tlsCert, tlsKey, advertise                               string
	tenantRegions                                            []string
	oidc                                                     oidcOptions
	ca, proxy                                                string
	allow, allowAssets, allowPrivate, dns                    []string
	allowDownloads, allowPopups                              bool
	allowUploads                                             string
	policyText                                               []byte // as last read
	json, plainHTTP, unsealed, warm, playsQueue, trustFolder bool
	adminKey                                                 string
	trust                                                    identity.Trust // the command's own, before --trust-data-folder
	agent                                                    int32          // the process id of the MCP client, if there is one
	workspace                                                workspaceOptions
	capacity                                                 session.Capacity
	tools                                                    mcpTools
}

func (o *options) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.data, "data", "", "the data `DIR` (default: interlock in the XDG state folder)")
	flags.StringVar(&o.policy, "policy", "", "the policy `FILE`")
	flags.StringVar(&o.profile, "profile", "", "the `NAME` of a built-in policy, eu-portals, which --policy can then only tighten")
	flags.StringVar(&o.region, "region", "", "the `REGION` in which --database, --evidence and the trace collector keep their data, such as eu")
	flags.StringSliceVar(&o.tenantRegions, "tenant-region", nil, "as `TENANT=REGION`, bind a tenant to a region from now on, on every node (repeatable)")
	flags.StringSliceVar(&o.allow, "allow", nil, "admit an `ORIGIN` with no policy file; a person approves every write (repeatable)")
	flags.StringSliceVar(&o.allowAssets, "allow-assets", nil, "with --allow, let pages load files from an `ORIGIN`, by GET and with no cookies (repeatable)")
	flags.StringSliceVar(&o.allowPrivate, "allow-private", nil, "with --allow, let its names lead to a private address or `RANGE`, such as 10.0.0.0/8 (repeatable)")
	flags.BoolVar(&o.allowDownloads, "allow-downloads", false, "with --allow, keep the files that its pages download")
	flags.StringVar(&o.allowUploads, "allow-uploads", "", "with --allow, let the agent upload the files in this `DIR`")
	flags.BoolVar(&o.allowPopups, "allow-popups", false, "with --allow, let its pages open more tabs")
	flags.StringVar(&o.workspace.folder, "workspace", "", "admit the Go, npm, Cargo or Python project in `DIR` with no policy file; a person approves every patch")
	flags.StringVar(&o.workspace.test, "workspace-test", "", "with --workspace, the `COMMAND` that a patch must pass (default: the project's usual one)")
	flags.StringSliceVar(&o.dns, "dns", nil, "look up targets' names only at the DNS server with this `ADDR` (repeatable; default: the system's)")
	flags.StringVar(&o.ca, "ca", "", "a PEM `FILE` of CAs to trust beside the system's")
	flags.StringVar(&o.proxy, "proxy", "", "reach targets through the proxy at this `URL` (default: HTTPS_PROXY, HTTP_PROXY and NO_PROXY)")
	flags.StringVar(&o.listen, "listen", "", "the `ADDR` of the console and the API (default "+node.DefaultAddress+")")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "serve TLS, with the certificate chain in this PEM `FILE`")
	flags.StringVar(&o.tlsKey, "tls-key", "", "the PEM `FILE` of its key")
	flags.StringVar(&o.advertise, "advertise", "", "the `ADDR` at which other nodes reach this one (default: --listen)")
	flags.BoolVar(&o.plainHTTP, "plain-http", false, "let --listen be beyond loopback, though it has no TLS")
	flags.StringVar(&o.database, "database", "", "a postgres:// `URL` (default: SQLite in the data folder)")
	flags.StringVar(&o.evidence, "evidence", "", "the `URL` of an S3 bucket for screenshots and downloads (default: the data folder)")
	flags.StringVar(&o.masterKey, "master-key", "", "the master key's `FILE` (default: master.key in the data folder)")
	flags.StringVar(&o.publicURL, "public-url", "", "the https `URL` at which people reach this Interlock, through a proxy or tunnel")
	flags.StringVar(&o.webhook, "webhook", "", "a `URL` to tell when a person is needed, in Slack's format; it is sent no values")
	flags.StringVar(&o.webhookSecret, "webhook-secret", "", "the `SECRET` that signs those messages; INTERLOCK_WEBHOOK_SECRET keeps it out of the process list")
	flags.StringVar(&o.browser, "browser", "", "the `PATH` of Chromium or Chrome")
	flags.BoolVar(&o.unsealed, "unsealed", false, "run the browser behind the gate but with no sandbox, for macOS and hosts with no user namespaces")
	flags.BoolVar(&o.trustFolder, "trust-data-folder", false, "take whoever can use the data folder for the owner; not for an agent that has a shell as this user")
	flags.StringVar(&o.adminKey, "admin-key", "", "an admin's `KEY`, for what needs the owner; INTERLOCK_ADMIN_KEY keeps it out of the process list")
	flags.IntVar(&o.capacity.Node, "max-sessions", session.DefaultCapacity.Node, "the most sessions, `N`, that this process runs at once")
	flags.IntVar(&o.capacity.Tenant, "max-tenant-sessions", 0, "the most sessions, `N`, that one tenant has on all nodes together (default: no limit of its own)")
	flags.DurationVar(&o.capacity.Queue, "session-queue", session.DefaultCapacity.Queue, "the `TIME` that a new session waits for room before it is refused")
	flags.StringVar(&o.tenant, "tenant", identity.DefaultTenant, "the `TENANT` to act in")
	flags.BoolVar(&o.json, "json", false, "report as JSON")
	neverEmpty(flags, "profile", "data", "database", "master-key", "evidence", "allow-uploads", "workspace")
}

func (o *options) dataDir() (string, error) {
	if o.data != "" {
		return filepath.Abs(o.data)
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "interlock"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.New(fault.InvalidInput, "there is no home folder to keep data in").Next("Name a folder with --data.")
	}
	return filepath.Join(home, ".local", "state", "interlock"), nil
}

// readFile reads one byte more than limit, so that the caller can tell a file that is too large.
func readFile(path, what string, limit int64) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, limit+1))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "cannot read %s: %v", what, err).Next("Check its path.")
	}
	return data, nil
}
