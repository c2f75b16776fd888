package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"testing"
)

// smallPDF has no index, which readers make for themselves.
func smallPDF(text string) string {
	content := "BT /F1 12 Tf 20 100 Td (" + text + ") Tj ET"
	return fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
%%%%EOF`, len(content), content)
}

// siteWithPDFs shows one bill in each way that apps do. Each page has a button, Show.
func siteWithPDFs(t *testing.T) (s *site, ways map[string]string) {
	s = newSite(t)
	bill := smallPDF("Total due 4711")
	s.HandleFunc("GET /bill/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err != nil {
			http.Error(w, "Sign in", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = io.WriteString(w, bill)
	})
	s.page("/slip", `<p>Total due 4711<script>onload = () => { print(); close() }</script>`)
	s.page("/viewer", `<embed src=/bill/7 type=application/pdf>`)
	const write = `w.document.write('<p>Total due 4711'); w.document.close(); w.print()`
	ways = map[string]string{
		"embed":         `add('<embed src=/bill/7 type=application/pdf>')`,
		"embed-by-name": `add('<embed src=/bill/7.pdf>')`,
		"embed-untyped": `add('<embed src=/bill/7>')`,
		"embed-blob":    `add('<embed type=application/pdf src=' + blob() + '>')`,
		"embed-data":    `add('<embed src="data:application/pdf;base64,' + btoa(bill) + '">')`,
		"embed-framed":  `add('<iframe src=/viewer></iframe>')`,
		"object":        `add('<object data=/bill/7 type=application/pdf>No viewer</object>')`,
		"iframe":        `add('<iframe src=/bill/7></iframe>')`,
		"iframe-blob":   `add('<iframe src=' + blob() + '></iframe>')`,
		"tab":           `open('/bill/7')`,
		"tab-blob":      `open(blob())`,
		"print":         `add('<style>.slip { display: none } @media print { .slip { display: block } }</style><p class=slip>Total due 4711'); print()`,
		"print-frame":   `add('<iframe hidden></iframe>'); const w = frames[0]; ` + write,
		"print-tab":     `open('/slip')`,
		"print-written": `const w = open(''); ` + write + `; w.close()`,
		"print-timer":   `const w = open(''); ` + write + `; setTimeout(() => w.close(), 10)`,
	}
	for name, script := range ways {
		page := html(fmt.Sprintf(`<button id=b>Show</button><script>const bill = atob(%q), add = (html) => document.body.insertAdjacentHTML('beforeend', html),
			blob = () => URL.createObjectURL(new Blob([bill], {type: 'application/pdf'})); b.onclick = () => { %s }</script>`, base64.StdEncoding.EncodeToString([]byte(bill)), script))
		s.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "c00k1e5f3a9d27b8e64c01aa", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			w.Header().Set("Content-Security-Policy", "connect-src 'self'")
			page(w, r)
		})
	}
	return s, ways
}

func TestEmbeddedAndPrintedPDFsBecomeDownloads(t *testing.T) {
	t.Parallel()
	s, ways := siteWithPDFs(t)
	n := start(t, setup{flags: []string{"--allow", s.URL, "--allow-downloads", "--allow-popups"}})
	hashes := map[string]bool{} // reading one takes a second, so files that are alike are read once
	for name := range ways {
		n.navigate(s.URL + "/" + name).ok()
		r := n.stage(n.click(`button "Show"`)).ok()
		comesTrue(func() bool { // a timer may print it
			if len(r.Downloads) == 0 && name == "print-timer" {
				r = n.observe(object{})
			}
			return len(r.Downloads) > 0 || name != "print-timer"
		})
		if len(r.Downloads) != 1 {
			t.Errorf("%s gave the downloads %v, with the notices %v", name, r.Downloads, r.Notices)
			continue
		}
		if file := r.Downloads[0]; !hashes[file.SHA256] {
			hashes[file.SHA256] = true
			n.observe(object{"download": file.Handle}).ok().says("page 1 of 1", "Total due 4711")
		}
		if again := n.observe(object{}).ok().says(`button "Show"`, "!browser-tab"); again.Downloads != nil {
			t.Errorf("a second look at %s downloaded %v", name, again.Downloads)
		}
	}
}

func TestEmbeddedAndPrintedPDFsNeedDownloads(t *testing.T) {
	t.Parallel()
	s, _ := siteWithPDFs(t)
	n := allow(t, s.URL)
	for _, name := range []string{"embed", "embed-blob", "object", "tab-blob", "print"} {
		n.navigate(s.URL + "/" + name).ok()
		if r := n.stage(n.click(`button "Show"`)).ok().says("download_denied", "--allow-downloads", "!popup_denied"); r.Downloads != nil {
			t.Errorf("%s gave %v", name, r.Downloads)
		}
	}
	s.want(0, "GET /bill/")
}

func TestAnEmbeddedPDFIsJudgedAsAnyRequest(t *testing.T) {
	t.Parallel()
	s, _ := siteWithPDFs(t)
	other := newSite(t)
	n := start(t, setup{flags: []string{"--allow", s.URL, "--allow-downloads"}})
	n.navigate(s.page("/foreign", `<embed src="`+other.URL+`/a.pdf"><embed hidden style="display:none" src=/bill/unseen.pdf>`)).says(`"a.pdf" was not kept`)
	other.want(0, "GET")
	s.want(0, "GET /bill/")

	n.navigate(s.URL + "/tab-blob").ok()
	if r := n.stage(n.click(`button "Show"`)).ok().says("!popup_denied"); len(r.Downloads) != 1 {
		t.Errorf("with no pop-ups, a blob's tab gave %v", r.Downloads)
	}
	n.navigate(s.page("/blob-page", `<button onclick="window.open(window.URL.createObjectURL(new Blob(['<script>fetch(origin + &quot;/ran&quot;)</script>'], {type: 'text/html'})))">Show</button>`)).ok()
	n.stage(n.click(`button "Show"`)).ok().says("popup_denied")
	s.want(0, "GET /ran")
}

func TestAPrintedPageKeepsItsMasks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 1, "downloads: true\nmask: [.iban]")})
	n.navigate(s.page("/slip", `<style>.iban::after { content: attr(title) }</style><img src=/logo><p>Paid by Birch <b class=iban title=NDEAFIHH>FI-twenty-one</b>
		<input value=Helsinki><input class=iban value=SE-forty-five><input type=password value=hunter-two><button onclick="print()">Print</button>`)).ok()
	r := n.stage(n.click(`button "Print"`)).ok()
	n.observe(object{"download": r.Downloads[0].Handle}).ok().says("Paid by Birch", "Helsinki", "!twenty", "!forty", "!NDEA", "!hunter")
	s.want(1, "GET /logo")
}
