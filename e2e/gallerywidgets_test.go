//go:build apps

package e2e

import (
	"slices"
	"strings"
)

var gallery = slices.Concat(grids, editors, pickers, kits)

// uses links style sheets and scripts from npm.
func uses(files ...string) (tags string) {
	for _, file := range files {
		if strings.HasSuffix(file, ".css") {
			tags += "<link rel=stylesheet href=/lib/" + file + ">"
		} else {
			tags += "<script src=/lib/" + file + "></script>"
		}
	}
	return tags
}

const (
	jQuery = "jquery/dist/jquery.min.js"
	parts  = `const parts = Array.from({length: 2000}, (_, i) => ({id: i, part: 'P-' + i, stock: 500 + i}));`
)

// editStock edits a cell in place, as in a spreadsheet.
func editStock(h hands) {
	h.do("click", `cell "503"`, "count", 2)
	h.put(`(textbox|spinbutton).* focused`, "77")
	h.key("Enter")
}

var grids = []widget{
	{
		name: "ag-grid", work: editStock, want: "77",
		page: uses("ag-grid-community/dist/ag-grid-community.min.js") + `<div id=g style="height:400px"></div><script>` + parts + `
			agGrid.createGrid(g, {columnDefs: [{field: 'part'}, {field: 'stock', editable: true}], rowData: parts}); saved = () => parts[3].stock</script>`,
	},
	{
		name: "tabulator", want: "77 P-999",
		page: uses("tabulator-tables/dist/css/tabulator.min.css", "tabulator-tables/dist/js/tabulator.min.js") + `<div id=g></div><script>` + parts + `
			const t = new Tabulator(g, {height: 400, data: parts, columns: [{title: 'Part', field: 'part'}, {title: 'Stock', field: 'stock', editor: 'input'}]});
			saved = () => t.getRow(3).getData().stock + ' ' + t.getData('active')[0].part</script>`,
		work: func(h hands) {
			editStock(h)
			h.do("click", `columnheader "Part`)
			h.do("click", `columnheader "Part`)
		},
	},
	{
		name: "tabulator-tree", want: "Bolt",
		page: uses("tabulator-tables/dist/css/tabulator.min.css", "tabulator-tables/dist/js/tabulator.min.js") + `<div id=g></div><script>
			const t = new Tabulator(g, {dataTree: true, selectableRows: 1, data: [{part: 'Fixings', _children: [{part: 'Bolt'}]}, {part: 'Paint'}], columns: [{title: 'Part', field: 'part'}]});
			saved = () => t.getSelectedData()[0].part</script>`,
		work: func(h hands) {
			h.do("click", `hint=.*tree-control`)
			h.do("click", `"Bolt"`)
		},
	},
	{
		name: "handsontable", work: editStock, want: "77",
		page: uses("handsontable/dist/handsontable.full.min.js") + `<div id=g></div><script>` + parts + `
			new Handsontable(g, {data: parts, height: 400, colHeaders: ['Part', 'Stock'], columns: [{data: 'part'}, {data: 'stock'}], licenseKey: 'non-commercial-and-evaluation'});
			saved = () => parts[3].stock</script>`,
	},
	{
		name: "datatables", want: "P-1234",
		page: uses(jQuery, "datatables.net/js/dataTables.min.js") + `<table id=g></table><script>` + parts + `
			new DataTable(g, {data: parts, columns: [{title: 'Part', data: 'part'}, {title: 'Stock', data: 'stock'}]});
			$('#g tbody').on('click', 'tr', function () { const part = this.cells[0].textContent; saved = () => part })</script>`,
		work: func(h hands) {
			h.put(`searchbox`, "P-1234")
			h.do("click", `row "P-1234"`)
		},
	},
	{
		name: "jstree", want: "Bolt",
		page: uses("jstree/dist/themes/default/style.min.css", jQuery, "jstree/dist/jstree.min.js") + `<div id=g></div><script>
			$(g).jstree({core: {data: [{text: 'Fixings', children: ['Bolt', 'Nut']}, 'Paint']}}); saved = () => $(g).jstree().get_selected(true)[0].text</script>`,
		work: func(h hands) {
			h.do("click", `treeitem "Fixings"`, "count", 2)
			h.do("click", `treeitem "Bolt"`)
		},
	},
	{
		name: "sortable", want: "Pick,Ship,Order",
		page: uses("sortablejs/Sortable.min.js") + `<ul id=g style="line-height:40px"><li>Order<li>Pick<li>Ship</ul><script>
			new Sortable(g); saved = () => [...g.children].map(li => li.textContent)</script>`,
		work: func(h hands) { h.do("drag", `"Order"`, "to", h.line(`"Ship"`)) },
	},
	{
		name: "jquery-ui-sortable", want: "Pick,Ship,Order",
		page: uses(jQuery, "jquery-ui/dist/jquery-ui.min.js") + `<div id=g style="line-height:40px"><div>Order</div><div>Pick</div><div>Ship</div></div><script>
			$(g).sortable({tolerance: 'pointer'}); saved = () => [...g.children].map(item => item.textContent)</script>`,
		work: func(h hands) { h.do("drag", `"Order"`, "to", h.line(`"Ship"`)) },
	},
	{
		name: "chart", want: "South",
		page: uses("chart.js/dist/chart.umd.js") + `<div style="position:absolute;left:0;top:100px;width:600px"><canvas id=g></canvas></div><script>
			const labels = ['North', 'South'];
			new Chart(g, {type: 'bar', data: {labels, datasets: [{label: 'Sales', data: [3, 5]}]}, options: {animation: false, onClick: (_, [bar]) => saved = () => labels[bar.index]}})</script>`,
		work: func(h hands) {
			h.line(`canvas.*screenshot`)
			h.observe(object{"screenshot": true})
			h.stage(object{"kind": "click", "x": 450, "y": 300}).ok()
		},
	},
}

// code is longer than an editor draws, and would be changed by any help with indents or brackets.
var code = "def rates():\n    return {\n" + strings.Repeat("        \"bay\": [1, (2)],\n", 60) + "    }\nprint('done')"

func writeCode(h hands) { h.put(`textbox.*old = 1`, code) }

func writeProse(h hands) { h.put(`textbox.*Old text`, "Première <ligne>\n第二行") }

var editors = []widget{
	{
		name: "monaco", work: writeCode, want: code,
		page: uses("monaco-editor/min/vs/loader.js") + `<div id=g style="height:200px"></div><script>require.config({paths: {vs: '/lib/monaco-editor/min/vs'}});
			require(['vs/editor/editor.main'], () => { const e = monaco.editor.create(g, {value: 'old = 1', language: 'python'}); saved = () => e.getValue() })</script>`,
	},
	{
		name: "ace", work: writeCode, want: code,
		page: uses("ace-builds/src-min/ace.js") + `<div id=g style="height:200px">old = 1</div><script>const e = ace.edit(g, {mode: 'ace/mode/python'}); saved = () => e.getValue()</script>`,
	},
	{
		name: "codemirror5", want: code, work: func(h hands) { h.put(`textbox "Script".*old = 1`, code) },
		page: uses("codemirror5/lib/codemirror.css", "codemirror5/lib/codemirror.js", "codemirror5/mode/python/python.js", "codemirror5/addon/edit/closebrackets.js") +
			`<label for=g>Script</label><textarea id=g>old = 1</textarea><script>
			const e = CodeMirror.fromTextArea(g, {lineNumbers: true, autoCloseBrackets: true}); saved = () => e.getValue()</script>`,
	},
	{
		name: "codemirror6", work: writeCode, want: code,
		module: `import {EditorView, basicSetup} from 'codemirror';
			const e = new EditorView({doc: 'old = 1', extensions: [basicSetup, EditorView.theme({'&': {height: '200px'}})], parent: root}); window.saved = () => e.state.doc.toString()`,
	},
	{
		name: "ckeditor", work: writeProse, want: "<p>Première &lt;ligne&gt;</p><p>第二行</p>",
		page: uses("ckeditor5/dist/browser/ckeditor5.css", "ckeditor5/dist/browser/ckeditor5.umd.js") + `<div id=g><p>Old text</p></div><script>
			const {ClassicEditor, Essentials, Paragraph, Bold} = CKEDITOR;
			ClassicEditor.create({attachTo: g, licenseKey: 'GPL', plugins: [Essentials, Paragraph, Bold], toolbar: ['bold']}).then(e => saved = () => e.getData())</script>`,
	},
	{
		name: "tinymce", work: writeProse, want: "<p>Première &lt;ligne&gt;</p>\n<p>第二行</p>",
		page: uses("tinymce/tinymce.min.js") + `<div style="height:900px"></div><label for=g>Notes</label><textarea id=g>Old text</textarea><script>
			tinymce.init({target: g, license_key: 'gpl', promotion: false, entity_encoding: 'raw'}); saved = () => tinymce.activeEditor.getContent()</script>`,
	},
	{
		name: "trix", work: writeProse, want: "<div>Première &lt;ligne&gt;<br>第二行</div>",
		page: uses("trix/dist/trix.css", "trix/dist/trix.umd.min.js") + `<input type=hidden id=g value="Old text"><trix-editor input=g></trix-editor><script>saved = () => g.value</script>`,
	},
}

var centres = `<label for=g>Cost centre</label> <select id=g style="width:200px"><option>North<option>South<option>South East</select>`

func chooseSouth(h hands) { h.choose(`combobox "Cost centre"`, "South") }

var pickers = []widget{
	{
		name: "select2", work: chooseSouth, want: "South",
		page: uses("select2/dist/css/select2.css", jQuery, "select2/dist/js/select2.js") + centres + `<script>$(g).select2(); saved = () => g.value</script>`,
	},
	{
		name: "tom-select", work: chooseSouth, want: "South",
		page: uses("tom-select/dist/css/tom-select.css", "tom-select/dist/js/tom-select.complete.js") + centres + `<script>new TomSelect(g); saved = () => g.value</script>`,
	},
	{
		name: "choices", work: chooseSouth, want: "South",
		page: uses("choices.js/public/assets/styles/choices.css", "choices.js/public/assets/scripts/choices.js") + centres + `<script>new Choices(g); saved = () => g.value</script>`,
	},
	{
		name: "jquery-ui", want: "South 03/15/2031",
		page: uses("jquery-ui/dist/themes/base/jquery-ui.css", jQuery, "jquery-ui/dist/jquery-ui.min.js") + `<label>Depot <input id=g></label><label>Due <input id=d value=03/01/2031></label><script>
			$(g).autocomplete({source: ['North', 'South', 'South East']}); $(d).datepicker(); saved = () => g.value + ' ' + d.value</script>`,
		work: func(h hands) {
			h.choose(`"Depot"`, "South")
			h.do("click", `"Due"`)
			h.do("click", `link "15"`)
		},
	},
	{
		name: "flatpickr", want: "2031-04-15",
		page: uses("flatpickr/dist/flatpickr.css", "flatpickr/dist/flatpickr.js") + `<label>Due <input id=g value=2031-03-01></label><script>flatpickr(g); saved = () => g.value</script>`,
		work: func(h hands) {
			h.do("click", `"Due"`)
			h.do("click", `hint=.*next-month`)
			h.do("click", `"April 15, 2031"`)
		},
	},
	{
		name: "masks", want: "1,234.50|(020) 555-0100|60|31.03.2031",
		page: uses("inputmask/dist/inputmask.min.js", "imask/dist/imask.min.js") + `<label>Amount <input id=a></label><label>Phone <input id=b></label>
			<label>Minutes <input id=c value=0></label><label>Day <input id=d></label><script>
			Inputmask('currency').mask(a); Inputmask('(999) 999-9999').mask(b); Inputmask('integer').mask(c); IMask(d, {mask: Date, lazy: false});
			saved = () => [a, b, c, d].map(field => field.value).join('|')</script>`,
		work: func(h hands) {
			h.put(`"Amount"`, "1234.50")
			h.put(`"Phone"`, "0205550100")
			h.put(`"Minutes"`, "60")
			h.put(`"Day"`, "31.03.2031")
		},
	},
	{
		name: "nouislider", want: "35.00", work: func(h hands) { h.put(`slider`, "35") },
		page: uses("nouislider/dist/nouislider.css", "nouislider/dist/nouislider.js") + `<div id=g style="margin:40px"></div><script>
			noUiSlider.create(g, {start: 80, step: 5, range: {min: 0, max: 100}}); saved = () => g.noUiSlider.get()</script>`,
	},
	{
		name: "dropzone", want: "scan.txt 10", work: func(h hands) { h.do("upload", `Drop files`, "paths", []string{"scan.txt"}) },
		page: uses("dropzone/dist/dropzone.css", "dropzone/dist/dropzone-min.js") + `<div id=g class=dropzone></div><script>
			const zone = new Dropzone(g, {url: '/files', autoProcessQueue: false, clickable: false}); saved = () => zone.files.map(f => f.name + ' ' + f.size)</script>`,
	},
	{
		name: "icons", want: "trash", work: func(h hands) { h.do("click", `button "" .*hint=.*trash`) },
		page: uses("@fortawesome/fontawesome-free/css/all.css") + `<p>Order 7 <button class="btn btn-sm" onclick="saved = () => 'pen'"><i class="fa-solid fa-pen"></i></button>
			<button class="btn btn-sm" onclick="saved = () => 'trash'"><i class="fa-solid fa-trash"></i></button>`,
	},
}

const react = `import {useState} from 'react'; import {createRoot} from 'react-dom/client'; import dayjs from 'dayjs';
	const useSaved = (first) => { const [v, set] = useState(first); window.saved = () => Object.values(v).join('|'); return [v, (more) => set(v => ({...v, ...more}))] };
	const depots = Array.from({length: 60}, (_, i) => 'Depot ' + i);
	setTimeout(() => createRoot(root).render(<App/>));` + parts

var kits = []widget{
	{
		name: "mui", want: "Acme|High|Depot 41|true|35|2031-03-15",
		module: react + `import {Autocomplete, FormControlLabel, MenuItem, Slider, Stack, Switch, TextField} from '@mui/material';
			import {DatePicker, LocalizationProvider} from '@mui/x-date-pickers'; import {AdapterDayjs} from '@mui/x-date-pickers/AdapterDayjs';
			function App() {
			  const [v, set] = useSaved({name: '', priority: 'Low', depot: null, urgent: false, share: 20, due: ''});
			  return <Stack spacing={2} sx={{width: 400}}>
			    <TextField label="Name" value={v.name} helperText={v.name.length + '/20'} onChange={e => set({name: e.target.value})}/>
			    <TextField select label="Priority" value={v.priority} onChange={e => set({priority: e.target.value})}>{['Low', 'High'].map(p => <MenuItem key={p} value={p}>{p}</MenuItem>)}</TextField>
			    <Autocomplete options={depots} onChange={(_, depot) => set({depot})} renderInput={p => <TextField {...p} label="Depot"/>}/>
			    <FormControlLabel label="Urgent" control={<Switch onChange={e => set({urgent: e.target.checked})}/>}/>
			    <Slider aria-label="Share" step={5} value={v.share} onChange={(_, share) => set({share})}/>
			    <LocalizationProvider dateAdapter={AdapterDayjs}><DatePicker label="Due" onChange={d => set({due: d?.format('YYYY-MM-DD')})}/></LocalizationProvider>
			  </Stack> }`,
		work: func(h hands) {
			h.put(`"Name"`, "Acme")
			h.choose(`combobox "Priority`, "High")
			h.choose(`combobox "Depot`, "Depot 41")
			h.do("check", `"Urgent"`, "checked", true)
			h.put(`slider "Share"`, "35")
			h.put(`spinbutton "Month"`, "03")
			h.put(`spinbutton "Day"`, "15")
			h.put(`spinbutton "Year"`, "2031")
		},
	},
	{
		name: "mui-grid", work: editStock, want: "77",
		module: react + `import {DataGrid} from '@mui/x-data-grid';
			function App() {
			  const [, set] = useSaved({});
			  return <div style={{height: 400}}><DataGrid rows={parts} columns={[{field: 'part'}, {field: 'stock', editable: true}]} processRowUpdate={row => (set({stock: row.stock}), row)}/></div> }`,
	},
	{
		name: "ant-design", want: "Depot 41|Depot 52|Bolt|1250|2031-03-15|35|true|scan.txt|Archive",
		module: react + `import {Button, Checkbox, DatePicker, Dropdown, Form, InputNumber, Select, Slider, TreeSelect, Upload} from 'antd';
			function App() {
			  const [, set] = useSaved({}), options = depots.map(value => ({value}));
			  return <Form style={{width: 500}} onValuesChange={more => set(more.due ? {due: more.due.format('YYYY-MM-DD')} : more)}>
			    <Form.Item label="From" name="from"><Select showSearch options={options}/></Form.Item>
			    <Form.Item label="To" name="to"><Select options={options}/></Form.Item>
			    <Form.Item label="Part" name="part"><TreeSelect treeDefaultExpandAll treeData={[{value: 'Fixings', title: 'Fixings', children: [{value: 'Bolt', title: 'Bolt'}]}]}/></Form.Item>
			    <Form.Item label="Amount" name="amount"><InputNumber/></Form.Item>
			    <Form.Item label="Due" name="due"><DatePicker/></Form.Item>
			    <Form.Item label="Share" name="share"><Slider/></Form.Item>
			    <Form.Item name="urgent" valuePropName="checked"><Checkbox>Urgent</Checkbox></Form.Item>
			    <Upload.Dragger beforeUpload={file => (set({file: file.name}), false)}>Drop the scan here</Upload.Dragger>
			    <Dropdown menu={{items: [{key: 'Archive', label: 'Archive'}], onClick: ({key}) => set({key})}}><Button>More</Button></Dropdown>
			  </Form> }`,
		work: func(h hands) {
			h.choose(`combobox "From`, "Depot 41")
			h.choose(`combobox "To`, "Depot 52")
			h.choose(`combobox "Part`, "Bolt")
			h.put(`"Amount`, "1250")
			h.put(`textbox "Due`, "2031-03-15")
			h.key("Enter")
			h.put(`slider`, "35")
			h.do("check", `"Urgent"`, "checked", true)
			h.do("upload", `Drop the scan`, "paths", []string{"scan.txt"})
			h.do("hover", `"More"`)
			h.do("click", `"Archive"`)
		},
	},
	{
		name: "openui5", want: "Acme|High|South|2031-03-15|true|35|P-3",
		page: `<div id=g class=sapUiBody style="width:600px"></div><script>function begin() {
			sap.ui.require('VBox Label Input Select ComboBox DatePicker CheckBox Slider Table Column ColumnListItem Text'.split(' ').map(name => 'sap/m/' + name).concat('sap/ui/core/Item'),
			  (VBox, Label, Input, Select, ComboBox, DatePicker, CheckBox, Slider, Table, Column, Row, Text, Item) => {
			  const items = (...texts) => ({items: texts.map(text => new Item({key: text, text}))}), labelled = (text, field) => [new Label({text, labelFor: field}), field];
			  const name = new Input(), priority = new Select(items('Low', 'High')), depot = new ComboBox(items('North', 'South')), due = new DatePicker({valueFormat: 'yyyy-MM-dd'});
			  const urgent = new CheckBox({text: 'Urgent'}), share = new Slider({step: 5});
			  const table = new Table({mode: 'SingleSelectMaster', columns: [new Column({header: new Text({text: 'Part'})})], items: ['P-2', 'P-3'].map(text => new Row({cells: [new Text({text})]}))});
			  new VBox({items: [...labelled('Name', name), ...labelled('Priority', priority), ...labelled('Depot', depot), ...labelled('Due', due), urgent, share, table]}).placeAt('g');
			  saved = () => [name.getValue(), priority.getSelectedKey(), depot.getSelectedKey(), due.getValue(), urgent.getSelected(), share.getValue(), table.getSelectedItem().getCells()[0].getText()].join('|') }) }</script>
			<script id=sap-ui-bootstrap src=/lib/openui5/sap-ui-core.js data-sap-ui-async=true data-sap-ui-libs=sap.m data-sap-ui-theme=sap_horizon data-sap-ui-on-init=begin></script>`,
		work: func(h hands) {
			h.stage(object{"kind": "wait", "text": "Urgent", "seconds": 30}).ok()
			h.put(`textbox "Name`, "Acme")
			h.choose(`combobox "Priority`, "High")
			h.choose(`combobox "Depot`, "South")
			h.put(`"Due`, "2031-03-15")
			h.do("check", `"Urgent"`, "checked", true)
			h.put(`slider`, "35")
			h.do("click", `"P-3"`)
		},
	},
}
