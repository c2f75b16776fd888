package authority

import "strings"

// UnsealedMark ends the build of a program that runs with no sandbox. As part of the build it is
// recorded with the session, and makes another release, so an admitted one never runs unsealed.
const UnsealedMark = " (unsealed)"

// Unsealed reports whether the session's program had ways out other than the gate.
func (s Scope) Unsealed() bool { return strings.HasSuffix(s.Program, UnsealedMark) }
