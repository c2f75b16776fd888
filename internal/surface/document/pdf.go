package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// pdfMemoryPages is 256 MiB, in WebAssembly's pages.
	pdfMemoryPages = 4096
	// smallPDF is the size up to which interpreting PDFium is quicker than compiling it first.
	smallPDF = 32 << 10
)

var errDamagedPDF = errors.New("it is a damaged PDF, or needs too much memory")

// pdfText frees nothing, since its process ends with it.
func pdfText(data []byte) (string, error) {
	engine := wazero.NewRuntimeConfig()
	if len(data) <= smallPDF {
		engine = wazero.NewRuntimeConfigInterpreter()
	}
	pool, err := webassembly.Init(webassembly.Config{
		MaxIdle: 1, MaxTotal: 1, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig:      wazero.NewFSConfig(), // by default it would see every file
		RuntimeConfig: engine.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).WithMemoryLimitPages(pdfMemoryPages),
	})
	if err != nil {
		return "", fmt.Errorf("the PDF reader did not start: %w", err)
	}
	reader, err := pool.GetInstance(timeLimit)
	if err != nil {
		return "", fmt.Errorf("the PDF reader did not start: %w", err)
	}
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return "", errors.New("it is an encrypted PDF")
	} else if err != nil {
		return "", errDamagedPDF
	}
	pages, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", errDamagedPDF
	}
	var text strings.Builder
	for i := range pages.PageCount {
		page, err := reader.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}})
		if err != nil {
			return "", errDamagedPDF
		}
		if strings.TrimSpace(page.Text) == "" {
			page.Text = "(no text: it may be a scan)"
		}
		if fmt.Fprintf(&text, "page %d of %d\n%s\n", i+1, pages.PageCount, page.Text); text.Len() > maxText {
			return "", errTooLong
		}
	}
	return text.String(), nil
}
