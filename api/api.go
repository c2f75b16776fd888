// Package api holds the types of Interlock's tools and routes, as they are in JSON.
// It imports nothing else of Interlock's.
package api

// The tools' names.
const (
	ToolOpen     = "open_session"
	ToolObserve  = "observe_interface"
	ToolPrepare  = "prepare_interface_action"
	ToolStage    = "stage_interface_action"
	ToolCommit   = "commit_interface_action"
	ToolReadback = "readback_target_state"
	// ToolOperations lists the operations that are tools. MCP does not offer it, since it lists them itself.
	ToolOperations = "list_operations"
	ToolClose      = "close_session"
)

// MaxCall is the size limit of a call, in bytes.
const MaxCall = 8 << 20
