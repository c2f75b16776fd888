package console

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/agent/runner"
	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/lib/sheet"
)

const (
	// maxUpload leaves room for the file to come back in the form, as text.
	maxUpload     = 16 << 20
	previewRows   = 5
	shownProblems = 20
)

// An uploadPage starts a run from a file. The file travels in the form, so nothing is stored until the run starts.
type uploadPage struct {
	Target, Operation, Path string
	Unattended              bool
	Latest                  []*run.Run

	Name, Data string
	Form       url.Values
	Headings   []string
	Parameters []mapping
	Options    []fileOption
	// Todo is what the person has yet to choose, and Unread why the file cannot be read.
	Todo, Unread string
	// Problems are the first of BadRows.
	Problems []runner.Problem
	BadRows  int
	// Preview has the first of Rows, of which Left were never sent. Checked is a digest of them all.
	Preview    [][]cell
	Rows, Left int
	Checked    string
}

// MaxSessions is the most that a run has at once.
func (*uploadPage) MaxSessions() int { return run.MaxLanes }

// IsID reports whether a column is part of the id.
func (p *uploadPage) IsID(heading string) bool { return slices.Contains(p.Form["id"], heading) }

func (c *Console) upload(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	defer func() {
		if r.MultipartForm != nil { // a file that is far too large is parsed into a temporary one
			_ = r.MultipartForm.RemoveAll()
		}
	}()
	ctx := r.Context()
	p := &uploadPage{Target: r.PathValue("target"), Operation: r.PathValue("name"), Path: Path + r.URL.EscapedPath()}
	op, err := c.operationFor(ctx, actor, p.Target, p.Operation)
	if err != nil {
		return err
	}
	p.Unattended = op.Unattended()
	if p.Latest, err = c.Core.Runs.Latest(ctx, actor, p.Target, p.Operation); err != nil {
		return err
	}
	var problem error
	if r.Method == http.MethodPost {
		var next string
		if next, problem = p.submit(r, actor, op); next != "" {
			http.Redirect(w, r, Path+next, http.StatusSeeOther)
			return nil
		}
	} else {
		p.Parameters = mappingsOf(op, nil, nil)
	}
	render(w, statusFor(fault.From(problem)), "upload.html", frame{Title: "Run " + p.Operation, Actor: actor, Problem: fault.From(problem), Section: "operations", Body: p})
	return nil
}

// submit checks the file as the form says to read it, and starts the run if that is what the person saw and asked for.
func (p *uploadPage) submit(r *http.Request, actor identity.Actor, op *runner.Operation) (next string, err error) {
	data, err := p.readFile(r)
	if err != nil {
		p.Parameters = mappingsOf(op, nil, nil)
		return "", err
	}
	plan, err := p.check(r.Context(), op, data)
	switch {
	case plan == nil || !p.Form.Has("start"):
		return "", err
	case p.Form.Get("checked") != p.Checked:
		return "", fault.New(fault.Conflict, "your choices have changed the rows").Next("Nothing was started. Look at them again, below.")
	}
	sessions, _ := strconv.Atoi(p.Form.Get("parallel")) // Start refuses 0
	return startRun(r.Context(), plan, runner.Options{Parallel: sessions, By: &actor, Author: &actor})
}

// readFile returns the file that was just chosen, or else the one that the form carries.
func (p *uploadPage) readFile(r *http.Request) (data []byte, err error) {
	tooLarge := fault.New(fault.LimitReached, "the file is larger than %d MiB", maxUpload>>20).Next("Split it, or use `interlock run`.")
	if err := r.ParseMultipartForm(maxForm); errors.As(err, new(*http.MaxBytesError)) {
		return nil, tooLarge
	} else if err != nil {
		return nil, fault.New(fault.InvalidInput, "the form could not be read: %v", err).Next("Choose the file again.")
	}
	name := r.PostFormValue("name")
	if file, header, missing := r.FormFile("file"); missing == nil {
		name = header.Filename
		data, err = io.ReadAll(file)
	} else {
		data, err = base64.StdEncoding.DecodeString(r.PostFormValue("data"))
	}
	switch {
	case len(data) > maxUpload:
		return nil, tooLarge
	case err != nil || len(data) == 0:
		return nil, fault.New(fault.InvalidInput, "there is no file, or it is empty").Next("Choose a CSV file or a workbook.")
	}
	p.Form, p.Name, p.Data = r.PostForm, fault.Clip(strings.ToValidUTF8(name, "?"), 100), base64.StdEncoding.EncodeToString(data)
	return data, nil
}

// check returns a plan if every row is good. Otherwise the page says what is wrong, and offers what would settle it.
func (p *uploadPage) check(ctx context.Context, op *runner.Operation, data []byte) (*runner.Plan, error) {
	isWorkbook := bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) || strings.HasSuffix(strings.ToLower(p.Name), ".xlsx")
	file := runner.File{Data: data, Workbook: isWorkbook, IDPrefix: p.Form.Get("prefix"), Options: readingOf(p.Form, isWorkbook)}
	survey := file.Options
	for _, parameter := range op.Parameters() {
		survey.Columns = append(survey.Columns, parameter.Name)
	}
	outline, err := sheet.Survey(data, isWorkbook, survey)
	p.Headings, p.Options, p.Parameters = outline.Headings, optionsOf(p.Form, isWorkbook, outline.Sheets), mappingsOf(op, outline.Headings, p.Form)
	if err == nil && len(p.Headings) == 0 {
		err = fault.New(fault.InvalidInput, "no row near its top looks like a header").Next("Give it a row that names every column, none by a number.")
	}
	if err != nil {
		p.Unread = p.settle(fault.Words(err))
		return nil, nil
	}
	if p.Todo = p.applyChoices(&file); file.IDColumns == nil {
		return nil, nil
	}
	cases, problems, err := file.Cases(op)
	if err == nil && len(cases)+len(problems) == 0 {
		err = fault.New(fault.InvalidInput, "it has a header but no rows").Next("Check that it is the right file.")
	}
	if err != nil {
		if p.Todo == "" {
			p.Unread = p.settle(fault.Words(err))
		}
		return nil, nil
	}
	p.Todo = ""
	plan, more, err := op.Check(ctx, "Run "+p.Operation+" for "+p.Name, cases)
	if problems = append(problems, more...); err != nil || problems != nil {
		p.list(problems)
		return nil, err
	}
	p.preview(cases)
	p.Left = plan.Left()
	return plan, nil
}

func (p *uploadPage) list(problems []runner.Problem) {
	slices.SortStableFunc(problems, func(a, b runner.Problem) int { return a.Line - b.Line })
	for i, problem := range problems {
		if i == 0 || problem.Line != problems[i-1].Line {
			p.BadRows++
		}
		if i < shownProblems {
			p.Problems = append(p.Problems, runner.Problem{Line: problem.Line, Message: p.settle(problem.Message)})
		}
	}
}

func (p *uploadPage) preview(cases []runner.Case) {
	all, _ := json.Marshal(cases) // plain data
	p.Rows, p.Checked = len(cases), change.Hash(string(all))
	for _, c := range cases[:min(len(cases), previewRows)] {
		cells := []cell{cellOf(c.ID)}
		for _, parameter := range p.Parameters {
			cells = append(cells, cellOf(c.Params[parameter.Name]))
		}
		p.Preview = append(p.Preview, cells)
	}
}
