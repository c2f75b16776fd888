package surface

// An Extract says which parts of the interface are records, and which parts of each are its fields.
type Extract struct {
	Rows   string            `json:"rows"`
	Fields map[string]string `json:"fields"`
}

// A Reading is the interface as plain data, for Interlock's own checks. It shows the agent nothing.
type Reading struct {
	Text           string
	Records        []any
	AsksCredential bool
}
