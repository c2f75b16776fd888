package refusal

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"interlock/internal/policy/signs"
)

// An htmlPage is what a page says that bears on a refusal.
type htmlPage struct {
	text     string
	errors   []string
	controls map[string]bool // by name
}

func readHTML(body []byte, contentType string) htmlPage {
	page := htmlPage{controls: map[string]bool{}}
	decoded, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return page
	}
	document, err := html.Parse(decoded)
	if err != nil || bytes.IndexByte(body, 0) >= 0 {
		return page
	}
	page.collect(document)
	page.text = textOf(document)
	return page
}

func attribute(node *html.Node, name string) (value string, found bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

var hiddenStyle = regexp.MustCompile(`(?i)display:\s*none|visibility:\s*hidden`)

func isUnseen(node *html.Node) bool {
	_, hidden := attribute(node, "hidden")
	style, _ := attribute(node, "style")
	class, _ := attribute(node, "class")
	return hidden || hiddenStyle.MatchString(style) || signs.IsHiddenClass(class) || slices.Contains([]string{"head", "script", "style", "template", "noscript"}, node.Data)
}

// collect notes the controls and the innermost errors below a node, and reports whether it found any of those errors.
func (p *htmlPage) collect(parent *html.Node) (found bool) {
	for node := range parent.ChildNodes() {
		if node.Type != html.ElementNode || isUnseen(node) {
			continue
		}
		if name, named := attribute(node, "name"); named && slices.Contains([]string{"input", "select", "textarea"}, node.Data) {
			p.controls[name] = true
			continue
		}
		if p.collect(node) {
			found = true
			continue
		}
		class, _ := attribute(node, "class")
		id, _ := attribute(node, "id")
		role, _ := attribute(node, "role")
		if node.Data != "label" && node.Data != "button" && node.Data != "a" && signs.MayMarkError(class+" "+id, role) {
			if text := textOf(node); text != "" && !signs.SaysSuccess(text) {
				p.errors, found = append(p.errors, text), true
			}
		}
	}
	return found
}

func textOf(root *html.Node) string {
	var words []string
	var walk func(*html.Node)
	walk = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			if node.Type == html.TextNode {
				words = append(words, strings.Fields(node.Data)...)
			} else if node.Type == html.ElementNode && !isUnseen(node) && node.Data != "textarea" && node.Data != "select" {
				walk(node)
			}
		}
	}
	walk(root)
	return strings.Join(words, " ")
}

// newErrors leaves out the warnings that the page already showed before the write.
func (p *htmlPage) newErrors(screen string) []string {
	fresh := slices.DeleteFunc(slices.Compact(p.errors), func(text string) bool { return strings.Contains(screen, text) })
	return fresh[:min(len(fresh), maxErrors)]
}
