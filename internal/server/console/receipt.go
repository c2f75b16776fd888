package console

import (
	"encoding/json"
	"net/http"
	"strings"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
)

type receiptPage struct {
	effect.Statement
	PublicKey string
	Item      inbox.Item
}

// receipt shows a browser the page, and gives a download or any other client the signed JSON.
func (c *Console) receipt(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, id := r.Context(), r.PathValue("id")
	receipt, err := c.Core.Effects.Receipt(ctx, actor, id)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Query().Has("download") {
		attach(w, "application/json", "receipt-"+id+".json")
	} else if strings.Contains(r.Header.Get("Accept"), "text/html") {
		item, err := c.Core.Inbox.Get(ctx, actor, id)
		if err == nil {
			render(w, http.StatusOK, "receipt.html", frame{Title: "Receipt", Actor: actor, Body: receiptPage{receipt.Statement, receipt.PublicKey, item}})
		}
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(receipt)
}
