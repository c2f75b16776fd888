//go:build apps

package e2e

import (
	"net/http"
	"testing"
)

func siteWithLibraries(t *testing.T) *site {
	s := newSite(t)
	s.Handle("/lib/", http.StripPrefix("/lib", http.FileServer(http.Dir(installKit(t, "frontend")))))
	return s
}

func TestAppReact(t *testing.T) {
	s := siteWithLibraries(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<div id=root></div><script src=/lib/react/umd/react.production.min.js></script>
		<script src=/lib/react-dom/umd/react-dom.production.min.js></script><script>
		const h = React.createElement;
		function App() {
		  const [order, set] = React.useState({name: 'old', due: '', size: 'S', gift: false}), [saved, setSaved] = React.useState('');
		  const [rows, setRows] = React.useState(['Ash', 'Birch']);
		  const bind = (key, property = 'value') => ({[property]: order[key], onChange: e => set({...order, [key]: e.target[property]})});
		  return h('div', null,
		    h('label', null, 'Name', h('input', bind('name'))), h('label', null, 'Due', h('input', {type: 'date', ...bind('due')})),
		    h('label', null, 'Size', h('select', bind('size'), ['S', 'M', 'L'].map(size => h('option', {key: size}, size)))),
		    h('label', null, 'Gift', h('input', {type: 'checkbox', ...bind('gift', 'checked')})),
		    h('ul', null, rows.map((row, i) => h('li', {key: i}, row, h('button', {onClick: () => setRows(rows.filter((_, j) => j != i))}, 'Drop')))),
		    h('div', {onClick: () => fetch('/save', {method: 'POST', body: JSON.stringify({...order, rows})}).then(() => setSaved('Saved'))}, 'Send'),
		    h('p', {role: 'status'}, saved));
		}
		ReactDOM.createRoot(root).render(h(App))</script>`)).ok()
	drop := n.click(`button "Drop"`)
	n.stage(drop, drop).fails("stale_observation", "action 2 of 2") // React has given that very button to Birch
	n.send(n.stage(n.fill(`textbox "Name"`, "Zoë"), n.fill(`textbox "Due"`, "2031-03-08"), n.on("select", `combobox "Size"`, object{"values": []string{"L"}}),
		n.on("check", `checkbox "Gift"`, object{"checked": true}), n.click(`generic "Send"`)).says(`"name" = "Zoë" ("Name")`)).says("Saved")
	s.wantBody(`{"name":"Zoë","due":"2031-03-08","size":"L","gift":true,"rows":["Birch"]}`)
}

func TestAppRichTextEditor(t *testing.T) {
	s := siteWithLibraries(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<link rel=stylesheet href=/lib/quill/dist/quill.snow.css><div id=editor><p>Old <b>text</b></p><p>to go</p></div>
		<button onclick="fetch('/save', {method: 'POST', body: quill.root.innerHTML})">Save</button>
		<script src=/lib/quill/dist/quill.js></script><script>const quill = new Quill('#editor', {theme: 'snow'})</script>`)).ok()
	n.send(n.stage(n.fill(`textbox ""`, "Première <ligne>\n第二行"), n.click(`button "bold"`), object{"kind": "type", "text": "!"}, n.click(`button "Save"`)))
	s.wantBody("<p>Première &lt;ligne&gt;</p><p>第二行<strong>!</strong></p>")
}
