package shape

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// A Sample is one request, or one member of a batch, read as a shape.
type Sample struct {
	Shape
	// commands is the part of Fixed that surely says what is to be done. The rest of it is only not known to vary.
	commands map[string][]string
	// values has all the short values.
	values map[string][]string
	// opaque is set if no shape can be told.
	opaque bool
	// HasCode is set if it carries a program, such as SQL.
	HasCode bool
}

// Samples are all the members of a request.
type Samples []Sample

const (
	headerPrefix = "header:"
	// maxFields and maxValue bound the work on one request. No read is that large.
	maxFields, maxValue = 20_000, 256 << 10
	maxFixed            = 120
)

// Of reads a request whose fields have been labelled.
func Of(c change.Change) (samples Samples) {
	method := c.Method
	if c.IsMessage {
		method = wire.Socket
	}
	request := method + " " + c.Origin + OpenPath(c.Path)
	if len(c.Fields) > maxFields {
		return Samples{{Shape: Shape{Request: request}, opaque: true}}
	}
	fields := c.Fields
	if i := slices.IndexFunc(fields, func(f change.Field) bool {
		return f.Name == wire.BodyName && f.Type == "" && len(f.Value) <= maxValue && !f.Masked && !f.Private && f.Redacted == ""
	}); i >= 0 {
		fields = slices.Concat(fields[:i], wire.Request{Body: []byte(fields[i].Value)}.Fields(), fields[i+1:]) // it may be JSON by another name
	}
	if c.IsMessage { // its query only says which connection it is on
		fields = slices.DeleteFunc(slices.Clone(fields), func(f change.Field) bool { return f.In != change.InBody })
	}
	for _, member := range members(fields) {
		s := Sample{Shape: Shape{Request: request, Fixed: map[string][]string{}}, commands: map[string][]string{}, values: map[string][]string{}, opaque: keepsToken(c)}
		for _, f := range member {
			s.add(f, true)
		}
		s.Free = slices.DeleteFunc(sortedSet(s.Free), func(name string) bool { return s.Fixed[name] != nil })
		samples = append(samples, s)
	}
	return samples
}

// OpenPath returns a path with its ids and tokens left open.
func OpenPath(path string) string {
	parts := strings.Split(strings.NewReplacer(anyName, "%2A", "{", "%7B").Replace(path), "/")
	for i, part := range parts {
		isToken := len(signs.TokensIn("", part, signs.FromField)) > 0
		if (signs.IsRecordID(part) || isToken) && signs.LeaningOf(part) != signs.Writes {
			parts[i] = anyID
		}
	}
	return strings.Join(parts, "/")
}

// keepsToken reports whether a token in the path would stay in its shape, as one does that looks like a word.
func keepsToken(c change.Change) bool {
	shown := strings.Split(c.RedactedPath, "/")
	return c.RedactedPath != "" && slices.ContainsFunc(strings.Split(c.Path, "/"), func(part string) bool {
		return !slices.Contains(shown, part) && OpenPath(part) != anyID
	})
}

var memberName = regexp.MustCompile(`^(\[\d+\])\.(.+)`)

// members splits a JSON list of objects. Each member gets the query and the headers too.
func members(fields []change.Field) (all [][]change.Field) {
	var shared []change.Field
	index := ""
	for _, f := range fields {
		parts := memberName.FindStringSubmatch(f.Name)
		switch {
		case f.In != change.InBody:
			shared = append(shared, f)
			continue
		case parts == nil:
			return [][]change.Field{fields}
		case parts[1] != index:
			all, index = append(all, nil), parts[1]
		}
		f.Name = parts[2]
		all[len(all)-1] = append(all[len(all)-1], f)
	}
	for i := range all {
		all[i] = append(all[i], shared...)
	}
	if all == nil {
		return [][]change.Field{fields}
	}
	return all
}

var (
	// varyingPart finds what makes two names of one field differ: a hash, or the number of a row.
	varyingPart = regexp.MustCompile(`[\da-fA-F]{16,}|\d{3,}|[_-]\d+\b`)
	// rowIndex finds the index of an object in a list. That of a plain value is its position among a call's arguments.
	rowIndex = regexp.MustCompile(`\[\d+\]([.\[])`)
	nesting  = regexp.MustCompile(`[.\[]`)
)

func topOf(name string) string {
	if at := nesting.FindStringIndex(name[min(1, len(name)):]); at != nil {
		return name[:at[0]+1]
	}
	return name
}

// leafOf returns the last part of a name that is not an index.
func leafOf(name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(`.[]"`, r) })
	for _, part := range slices.Backward(parts) {
		if strings.Trim(part, "0123456789") != "" {
			return part
		}
	}
	return ""
}

func (s *Sample) add(f change.Field, expand bool) {
	if f.In == change.InHeader {
		if signs.IsCommandName(f.Name) || wire.IsOverride(f.Name) {
			s.fix(headerPrefix+f.Name, f.Value, true)
		}
		return
	}
	name := f.Name
	if !signs.IsCommandName(leafOf(name)) {
		name = varyingPart.ReplaceAllString(name, "#")
	}
	name = rowIndex.ReplaceAllString(rowIndex.ReplaceAllString(name, "[]$1"), "[]$1")
	if f.RedactedName != "" && name == f.Name {
		s.opaque = true
		return
	}
	s.Free = append(s.Free, topOf(name))
	isSecret := (f.Masked || f.Private) && (f.Name == wire.BodyName || signs.IsCommandName(leafOf(name))) // it can be neither kept nor left open
	if isSecret || len(f.Value) > maxValue || f.Name == wire.BodyName && (len(f.Value) > maxFixed || f.Type == change.Binary) {
		s.opaque = true
		return
	}
	s.HasCode = s.HasCode || signs.IsCode(signs.Field{Name: leafOf(f.Name), Value: f.Value})
	role := roleOf(f, name)
	if strings.HasPrefix(s.Request, wire.Socket) && signs.NamesListening(name) {
		role = present
	}
	switch {
	case role == command && f.Redacted != "" && literal(f.Value) == f.Value: // it would keep a token
		s.opaque = true
	case role == command, role == constant && f.Redacted == "":
		s.fix(name, f.Value, role == command)
	case role == present:
		s.Fixed[name], s.commands[name], s.values[name] = []string{anyName}, []string{anyName}, []string{anyName}
	case len(f.Value) <= maxFixed:
		s.values[name] = append(s.values[name], literal(f.Value))
	}
	if expand && !isTyped(f) && strings.HasPrefix(f.Value, "{") { // JSON inside a field
		for _, inner := range (wire.Request{Body: []byte(f.Value)}).Fields() {
			if inner.Name != wire.BodyName {
				inner.Name = f.Name + "." + inner.Name
				s.add(inner, false)
			}
		}
	}
}

func (s *Sample) fix(name, value string, isCommand bool) {
	value = literal(value)
	s.Fixed[name] = sortedSet(append(s.Fixed[name], value))
	s.values[name] = append(s.values[name], value)
	if isCommand {
		s.commands[name] = append(s.commands[name], value)
	}
}

// literal returns a value as a shape has it: with nothing that is a pattern, and no long or random text.
func literal(value string) string {
	if len(value) > maxFixed || strings.Contains(value, anyName) || isDigest(value) || signs.TokensIn("", value, signs.FromField) != nil {
		return digest(value)
	}
	return value
}

func digest(value string) string { return "#" + change.Hash(value)[:12] }
func isDigest(value string) bool { return len(value) == len(digest("")) && value[0] == '#' }

// isMethodName tells a program's word for a command from a text that someone may have entered.
func isMethodName(value string) bool {
	return identifier.MatchString(value) && (strings.ContainsAny(value, "._") || signs.LeaningOf(value) != signs.Unclear)
}

// Kept returns the shape of a write, to be kept after its values have been erased. Only the commands that we know can be read.
func (s Sample) Kept() Shape {
	parts := strings.Split(s.Request, "/")
	for i := firstSegment; i < len(parts); i++ {
		if parts[i] != anyID && !leans(parts[i]) {
			parts[i] = digest(parts[i])
		}
	}
	kept := Shape{Request: strings.Join(parts, "/"), Fixed: map[string][]string{}, Free: s.Free}
	for name, values := range s.Fixed {
		for _, value := range values {
			if s.commands[name] == nil || value != anyName && !isMethodName(value) {
				value = digest(value)
			}
			kept.Fixed[name] = append(kept.Fixed[name], value)
		}
	}
	return kept
}

// Shapes returns the different shapes of the members, or nil if any has none.
func (all Samples) Shapes() (shapes []Shape) {
	for _, s := range all {
		if s.opaque {
			return nil
		}
		shapes = append(shapes, s.Shape)
	}
	return Merge(shapes)
}

// HasCode reports whether any member carries a program.
func (all Samples) HasCode() bool {
	return slices.ContainsFunc(all, func(s Sample) bool { return s.HasCode })
}

// Key is equal for requests that say the same is to be done.
func (all Samples) Key() string {
	var parts []string
	for _, s := range all {
		parts = append(parts, Shape{Request: s.Request, Fixed: s.commands}.Key())
	}
	return change.Hash(sortedSet(parts)...)
}

// Says returns the words that say what is to be done: each command's value or, for a flag or a button, its name.
func (s Sample) Says() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(s.commands)) {
		for _, value := range s.commands[name] {
			if leaf := leafOf(name); !signs.IsCommandName(leaf) && value != anyName && !isOff(value) && signs.LeaningOf(value) == signs.Unclear {
				if value = leaf; leaf != name && signs.LeaningOf(leaf) != signs.Writes { // a setting such as view.showGrid is no command to read
					continue
				}
			}
			words = append(words, value)
		}
	}
	return words
}
