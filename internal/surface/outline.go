package surface

// A Document is a file that is not text.
type Document struct {
	Data []byte
	// Logs are the files in which a database keeps changes that are not yet in it, by what they add to its name.
	Logs map[string][]byte
}

// An Outline is a document as lines that can be compared.
type Outline struct {
	// Of is what the lines are, such as "cells". It is empty for a file of no known kind.
	Of   string
	Text string
}
