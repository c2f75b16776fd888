package policy

// A Place is a point in some other YAML file, which is read under a policy's bounds and has its errors reported in the same way.
type Place struct{ at place }

// Decode reads such a file, and returns its top. An unknown key is a fault.
func Decode(file string, data []byte, into any) Place {
	return Place{decode(file, data, into, "it must be one YAML document")}
}

// Key returns the place of a key of this mapping.
func (p Place) Key(name string) Place { return Place{p.at.key(name)} }

// Index returns the place of an item of this list.
func (p Place) Index(i int) Place { return Place{p.at.index(i)} }

// Fail notes a fault here.
func (p Place) Fail(format string, args ...any) { p.at.fail(format, args...) }

// Require notes a fault if the value of a key of this mapping is blank.
func (p Place) Require(key, value, what string) { p.at.required(key, value, what) }

// CheckName notes a fault unless name is as plain as a target's.
func (p Place) CheckName(what, name string) { checkName(p.at, what, name) }

// Err returns the whole file's Problems, or nil.
func (p Place) Err() error {
	if len(p.at.source.problems) == 0 {
		return nil
	}
	return p.at.source.problems.sorted()
}
