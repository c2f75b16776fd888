package readback

import (
	"context"

	"interlock/internal/policy"
)

// A PageReader returns the records on a page, whose address and text have their parameters filled in.
type PageReader func(context.Context, *policy.Target, policy.PageSource) (Rows, error)

type pageQuery struct {
	read   PageReader
	target *policy.Target
	source policy.PageSource
}

func (q pageQuery) String() string { return "page " + q.source.URL }

func (q pageQuery) Rows(ctx context.Context) (Rows, error) { return q.read(ctx, q.target, q.source) }
