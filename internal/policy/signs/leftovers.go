package signs

import (
	"path"
	"regexp"
)

// editorLeftover matches the swap, lock and backup files of Vim, Emacs, nano, Kate, GTK, JetBrains' editors, LibreOffice and Office.
var editorLeftover = regexp.MustCompile(`^(\..+\.(sw[a-px]|kate-swp)|\.swp|.+~|\.#.+|#.+#|\.~lock\..+#|~\$.+|\.goutputstream-\w+|.+___jb_(tmp|old)___|nano\.\d*\.?save(\.\d+)?|lu\w+\.tmp|\.DS_Store)$`)

// IsEditorLeftover reports whether a file is one that an editor keeps beside a document.
func IsEditorLeftover(name string) bool { return editorLeftover.MatchString(path.Base(name)) }
