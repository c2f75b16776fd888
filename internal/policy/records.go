package policy

// Records say where a readback reads. Exactly one member is set.
type Records struct {
	HTTP *HTTPSource `yaml:"http"`
	SQL  *SQLSource  `yaml:"sql"`
	File *FileSource `yaml:"file"`
	Page *PageSource `yaml:"page"`
}

func (r Records) check(at place, t *Target, op *Operation) {
	sources := 0
	if r.HTTP != nil {
		sources++
		r.HTTP.check(at.key("http"), t, op)
	}
	if r.SQL != nil {
		sources++
		r.SQL.check(at.key("sql"), op)
	}
	if r.File != nil {
		sources++
		r.File.check(at.key("file"), op)
	}
	if r.Page != nil {
		sources++
		r.Page.check(at.key("page"), t, op)
	}
	if sources != 1 {
		at.fail("a readback needs one source, http, sql, file or page, as in http: {url: /api/orders}")
	}
}

// selection is the text whose {parameters} choose the records.
func (r Records) selection() string {
	if r.Page != nil {
		return r.Page.URL
	}
	if r.HTTP != nil {
		return r.HTTP.selection()
	}
	if r.SQL != nil {
		return r.SQL.Query
	}
	if r.File != nil {
		return r.File.selection()
	}
	return ""
}

// secret says where the source's credential is kept, if it has one.
func (r Records) secret() string {
	if r.HTTP != nil && r.HTTP.Auth != nil {
		return r.HTTP.Auth.Secret
	}
	if r.SQL != nil {
		if _, plain := SQLitePath(r.SQL.Database); !plain {
			return r.SQL.Database
		}
	}
	return ""
}

// A PageSource is a page of the target, read in a session of its own.
type PageSource struct {
	URL    string            `yaml:"url"`
	Shows  string            `yaml:"shows"`
	Rows   string            `yaml:"rows"`
	Fields map[string]string `yaml:"fields"`
}

func (p *PageSource) check(at place, t *Target, op *Operation) {
	at.required("url", p.URL, "the page that lists the records")
	at.required("shows", p.Shows, "text that the page has even with no records, so that an error page is not an empty list")
	at.required("rows", p.Rows, `a CSS selector for each record, such as "#orders tbody tr"`)
	op.checkTemplate(at.key("url"), p.URL)
	op.checkTemplate(at.key("shows"), p.Shows)
	checkAddress(t, at.key("url"), p.URL)
}
