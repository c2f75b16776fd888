//go:build apps

package e2e

import (
	"fmt"
	"net/url"
	"testing"
)

func TestAppInputMasks(t *testing.T) {
	s := siteWithLibraries(t)
	n := allow(t, s.URL)
	const libraries = `<script src=/lib/autonumeric/dist/autoNumeric.min.js></script><script src=/lib/imask/dist/imask.min.js></script>
		<script src=/lib/inputmask/dist/inputmask.min.js></script><script src=/lib/cleave.js/dist/cleave.min.js></script>
		<script src=/lib/react/umd/react.production.min.js></script><script src=/lib/react-dom/umd/react-dom.production.min.js></script>`
	react := func(format string) string {
		return `const box = document.createElement('div'); f.replaceWith(box); ReactDOM.flushSync(() => ReactDOM.createRoot(box).render(React.createElement(() => {
			const [value, set] = React.useState('0');
			return React.createElement('input', {name: 'f', 'aria-label': 'Amount', value, onChange: ({target: {value}}) => set(` + format + `)}) })))`
	}
	// With nothing to send, the action must fail, and a fill must put back what was there.
	for i, c := range []struct{ script, text, sent, before string }{
		{script: `new AutoNumeric(f, 10, {unformatOnSubmit: true})`, text: "1234.50", sent: "1234.5"},
		{script: `new AutoNumeric(f, 10, {unformatOnSubmit: true, currencySymbol: '$'})`, text: "-1234.50", sent: "-1234.5"},
		{script: `new AutoNumeric(f, 10, AutoNumeric.getPredefinedOptions().euro)`, text: "1234,50", sent: "1.234,50\u202f€"},
		{script: `new AutoNumeric(f, 10, {decimalPlaces: 0})`, text: "1234.50", before: "10"},
		{script: `new AutoNumeric(f, 10, {maximumValue: 999})`, text: "1234", before: "10.00"},
		{script: `IMask(f, {mask: Number, thousandsSeparator: ',', radix: '.', padFractionalZeros: true})`, text: "1234.5", sent: "1,234.50"},
		{script: `IMask(f, {mask: '+{7} (000) 000-00-00'}).value = '9001112233'`, text: "9161234567", sent: "+7 (916) 123-45-67"},
		{script: `IMask(f, {mask: Number, scale: 0}).value = '5'`, text: "1234.50", before: "5"},
		{script: `Inputmask('(999) 999-9999').mask(f)`, text: "5551234567", sent: "(555) 123-4567"},
		{script: `f.value = '1112223333'; Inputmask('(999) 999-9999').mask(f)`, text: "555123456789", before: "(111) 222-3333"},
		{script: `f.value = '7'; Inputmask('currency').mask(f)`, text: "1234.50", sent: "1,234.50"},
		{script: `Inputmask('datetime', {inputFormat: 'dd/mm/yyyy'}).mask(f)`, text: "28/03/2031", sent: "28/03/2031"},
		{script: `new Cleave(f, {numeral: true})`, text: "1234.50", sent: "1,234.50"},
		{script: `f.value = 3; new Cleave(f, {numeral: true, numeralDecimalMark: ',', delimiter: '.'})`, text: "1234.50", before: "3"},
		{script: `new Cleave(f, {blocks: [4, 4, 4], uppercase: true})`, text: "fi2112345600", sent: "FI21 1234 5600"},
		{script: react(`String(+value || 0)`), text: "60", sent: "60"},
		{script: react(`String(+value || 0)`), text: "1234.50", before: "0"},
		{script: react(`(value.replace(/\D/g, '') / 100).toFixed(2)`), text: "1234.50", sent: "1234.50"},
		{script: react(`(value.replace(/\D/g, '') / 100).toFixed(2)`), text: "1234", before: "0.00"},
	} {
		for _, kind := range []string{"fill", "type"} {
			t.Log(kind, c.text, c.script)
			n.navigate(s.page(fmt.Sprint("/", kind, i), libraries+fmt.Sprintf(`<form method=post action=/%s/%d><input id=f name=f aria-label=Amount><button>Save</button></form>`, kind, i)+
				`<script>`+c.script+`</script>`)).ok()
			actions := []object{n.fill(`textbox "Amount"`, c.text)}
			if kind == "type" {
				actions = []object{n.on("press", `textbox "Amount"`, object{"key": "Control+a"}), typeText(c.text)}
			}
			r := n.stage(append(actions, n.click(`button "Save"`))...)
			if c.sent != "" {
				n.send(r)
				s.wantBody("f=" + url.QueryEscape(c.sent))
			} else if r.fails("not_actionable", "did not take"); kind == "fill" {
				n.observe(object{}).says(`value="`+c.before+`"`, "!paused")
			}
		}
	}
}
