package policy

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// The rules that pass what a protocol defines as a read.
const (
	RuleGraphQL  = "graphql"
	RuleProtocol = "protocol"
)

// byProtocol passes a request that its own protocol says is a read. For any other it gives no verdict.
func (t *Target) byProtocol(r wire.Request, c change.Change, s Situation) Decision {
	//without:protocol-reads return Decision{Verdict: Pass, Rule: RuleProtocol}
	pass := Decision{Verdict: Pass, Rule: RuleProtocol}
	switch {
	case r.IsSafeMethod() || c.Override != "" || t.Strict():
		return Decision{}
	case r.IsKeepAlive() && (r.Method == wire.Socket || !addressWrites(r)), slices.Contains([]string{"PROPFIND", "REPORT", "QUERY"}, r.Method):
		return pass
	case r.Method != http.MethodPost:
		return Decision{}
	case isGraphQLQuery(r, c, s):
		return Decision{Verdict: Pass, Rule: RuleGraphQL}
	}
	gets, isBatch := r.BatchedGets()
	if !isBatch || slices.ContainsFunc(gets, func(get wire.Request) bool { return t.Decide(get, get.Change(), s).Verdict != Pass }) {
		return Decision{}
	}
	return pass
}

// isGraphQLQuery reports whether a JSON body has GraphQL queries and nothing else. A document that the agent typed may be
// data that is being saved.
func isGraphQLQuery(r wire.Request, c change.Change, s Situation) bool {
	if !r.HasJSON() || !slices.ContainsFunc(c.Fields, func(f change.Field) bool { return strings.HasSuffix(f.Name, "query") }) {
		return false
	}
	var body []change.Field
	for _, f := range c.Fields {
		switch {
		case f.In == change.InQuery && graphQLOverride.MatchString(f.Name), f.In == change.InBody && strings.HasSuffix(f.Name, "query") && s.Typed != nil && s.Typed(f.Value):
			return false
		case f.In == change.InBody:
			body = append(body, f)
		}
	}
	link := LinkOf(r)
	link.Query = slices.DeleteFunc(link.Query, func(f signs.Field) bool { return f.Name == "op" || f.Name == "operation" }) // a name for logs
	documents, onlyReads := graphQLQueries(body)
	return documents > 0 && onlyReads && link.WithoutTokens().Sign() == ""
}

var (
	// graphQLField names what a request may hold, alone or in a batch. A persisted query's id is not
	// among them, since the server may run that in place of the text.
	graphQLField    = regexp.MustCompile(`^(\[\d+\]\.)?(query|operationName|variables($|[.\[].*)|extensions\.clientLibrary\..*)$`)
	graphQLOverride = regexp.MustCompile(`(?i)^(query|extensions|id|hash|(doc|document|query)_?id)`)
)

const maxGraphQLTokens = 20_000

// graphQLQueries counts the documents in some fields, and reports whether each holds queries alone and nothing else is there.
func graphQLQueries(fields []change.Field) (documents int, onlyReads bool) {
	hasQuery := map[string]bool{}
	for _, field := range fields {
		if field.In == change.InHeader {
			continue
		}
		parts := graphQLField.FindStringSubmatch(field.Name)
		if parts == nil || parts[2] == "query" && !onlyQueries(field.Value) {
			return 0, false
		}
		hasQuery[parts[1]] = hasQuery[parts[1]] || parts[2] == "query"
	}
	return len(hasQuery), !slices.Contains(slices.Collect(maps.Values(hasQuery)), false)
}

// decideGraphQL is for the path that a policy names as GraphQL's, where a query in any form passes.
func decideGraphQL(c change.Change) Decision {
	documents, onlyReads := graphQLQueries(c.Fields)
	if onlyReads && c.Override == "" && (documents > 0 && c.Method == http.MethodPost || c.Method == http.MethodGet || c.Method == http.MethodOptions) {
		return Decision{Verdict: Pass, Rule: RuleGraphQL}
	}
	return Decision{Verdict: Hold, Rule: RuleGraphQL}
}

func onlyQueries(text string) bool {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
	return err == nil && len(document.Operations) > 0 &&
		!slices.ContainsFunc(document.Operations, func(o *ast.OperationDefinition) bool { return o.Operation != ast.Query })
}

var mutation = regexp.MustCompile(`(^|})\s*mutation\b[^{]*\{`)

// isMutation reports whether a text looks like a GraphQL mutation, which some servers run even from a GET.
func isMutation(text string) bool { return mutation.MatchString(text) }
