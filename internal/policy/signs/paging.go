package signs

import "strings"

// How APIs say that a list has more pages. Names are in lower case, with letters alone.
var (
	// PageEnvelopes are the objects beside a list that describe its pages.
	PageEnvelopes = strings.Fields("meta metadata pagination paging pager page pageinfo links responsemetadata resultinfo cursor cursors")
	// NextPageNames hold the next page's address, number or cursor, and are empty on the last.
	NextPageNames = strings.Fields(`next nexturl nexturi nextlink nextpage nextpageurl nextpageuri nextpagelink odatanextlink nextrecordsurl nextpagetoken
		nexttoken nextcursor nextoffset nextmarker continuationtoken continuation continue lastevaluatedkey xnextpage xnextcursor xmscontinuation`)
	// MorePagesNames are true on every page but the last, and LastPageNames only on that one.
	MorePagesNames = strings.Fields("hasmore hasnext hasnextpage more moreresults morerecords istruncated truncated")
	LastPageNames  = strings.Fields("islast islastpage last done")
	// TotalNames count the records of all pages, and PageCountNames the pages.
	TotalNames     = strings.Fields("total count totalcount totalitems totalresults totalrecords totalelements totalentries totalsize odatacount xtotal xtotalcount xwptotal")
	PageCountNames = strings.Fields("pages totalpages pagecount lastpage numpages xtotalpages xwptotalpages")
	// PageSizeNames bound one page, in a request or its reply.
	PageSizeNames = strings.Fields("limit perpage pagesize pagelimit size top first last maxresults take sysparmlimit")
)
