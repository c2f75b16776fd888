package signs

var saveWords = load("save")

// OnlySaves reports whether a control's name says that it saves its form, and does nothing more.
func OnlySaves(name string) bool { return saveWords.is(words(name)) }
