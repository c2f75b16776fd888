package policy

// keyNotes is what an editor says of a key, by the name of the type that has it. A key needs no note.
// Examples are offered as completions, and never refuse a value.
var keyNotes = map[string]struct{ text, examples string }{
	"Policy.version": {text: "Always 1."},
	"Policy.targets": {text: "The systems that an agent may work in, by name."},

	"Target.surface":    {text: "The kind of interface; browser by default."},
	"Target.origins":    {text: "Where the browser may connect, on every hop."},
	"Target.level":      {text: "0 looks. 1 navigates. 2 types, and writes with a person's approval. 3 allows unattended operations. 4 needs an admin's grant."},
	"Target.start":      {text: "The first page."},
	"Target.tenant":     {text: "Whose keys reach this target; local by default."},
	"Target.account":    {text: "Who the target knows us as."},
	"Target.resources":  {text: "The paths whose pages may be opened, and to which writes may go."},
	"Target.cookies":    {text: "Cookies to keep from the page, beside the HttpOnly ones."},
	"Target.admission":  {text: "Why this is automated, and who answers for it. Required with a login, operations or level 3."},
	"Target.login":      {text: "How the broker signs in. The agent never sees the secret."},
	"Target.requests":   {text: "Rules that pass, hold or drop particular requests."},
	"Target.operations": {text: "The declared changes. With any, every write must match one."},
	"Target.take_over":  {text: "What a person may do by taking over."},
	"Target.typing":     {text: "The names of the only fields that take typing; * is any text."},
	"Target.deny":       {text: "CEL conditions that refuse a request or an action."},
	"Target.limits":     {text: "Lowers a session's actions, lifetime, idle time or stall time."},
	"Target.examples":   {text: "Requests and actions with the verdicts that `interlock check` must find for them."},
	"Target.assets":     {text: "Origins from which pages may load files, with no cookies."},
	"Target.uploads":    {text: "The folder whose files the agent may upload."},
	"Target.clipboard":  {"Admits copying from the page, or pasting too.", "read copy"},
	"Target.websockets": {text: "Paths that a WebSocket may reach. Its messages are not held, so it needs level 3."},
	"Target.mask":       {text: "CSS selectors for what no view or screenshot may show."},
	"Target.private":    {text: "true, or the private address ranges that its names may lead to."},

	"Rule.match":  {text: "A method and a path, such as POST /search."},
	"Rule.fields": {text: "Every field that the request may have."},
	"Rule.then":   {"The verdict.", "pass hold drop"},

	"Operation.params":     {text: "A JSON Schema for each parameter. All are required."},
	"Operation.request":    {text: "The method and path of its write. A segment may be {param}."},
	"Operation.fields":     {text: "Every field on the wire; one more is drift."},
	"Operation.approval":   {"none needs level 3, reversible and a readback.", "person none"},
	"Operation.steps":      {text: "How to fill in its form with no model."},
	"Operation.readback":   {text: "How the system of record confirms it."},
	"Operation.then":       {text: "The operation that follows it."},
	"Operation.compensate": {text: "The operation that undoes it."},

	"Readback.require": {text: "A CEL condition over params and before. If it is false, nothing is sent."},
	"Readback.expect":  {text: "A CEL condition over params, before, after, added and changed."},
	"Readback.within":  {"How long a mismatch is retried.", "10s"},

	"Step.kind":   {examples: "navigate click fill select check upload press wait"},
	"Step.role":   {"The element's role, as a view prints it.", "button link textbox combobox checkbox"},
	"Step.name":   {text: "The element's name, as a view prints it."},
	"Step.secret": {text: "Where a login's secret is kept: env:NAME, file:/path or command:PROGRAM."},
}
