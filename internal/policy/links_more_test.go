package policy

import (
	"strings"
	"testing"

	"interlock/internal/policy/signs"
)

func TestWritesInOtherFormsOfAddress(t *testing.T) {
	target := load(t, shopWith(2, ""))
	for want, addresses := range map[Verdict]string{
		Hold: "/media/logo.png?action=delete /files/logo.png?delete=1 /deleteFile/logo.png /files/logo.png?token=47fad74a5f4e /files/logo.png?op=zap " +
			"/users/bob/ban /jobs/nightly/run /orders/01HZX3K9QWERTY5N8M2P4R6S7T/cancel /cancel/5 /updateStatus/4 /admin/user_bulk_delete_selected " +
			"/hapusdata.php?id=4 /kundeloeschen.php?id=3 /eliminarcliente.php?id=3 /a?mode=cancel&id=3 /a?id=3&published=0 /a?view=delete&user_id=5 " +
			"/?q=node/5/delete /a?_url=/users/delete/5 /index.php?/users/delete/5 /a?action=editsave /a?fuseaction=user.zap /a?formhash=1a2b3c4d",
		Pass: "/icons/delete.svg?v=3 /app.wasm?hash=9f8a7b6c5d4e /img/delete.png?w=200 /docs/guide/install /mail/bob/archive /release/5 /?q=node/5 " +
			"/?q=how+to/delete /a?project_id=5&status=closed /borrador.php?id=3 /wiki/Historia_del_arte /kunden?aktion=%C3%BCbersicht /a?url=https://b.test/delete/5",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := click(t, target, "", address); got.Verdict != want {
				t.Errorf("%s: got %s by %s", address, got.Verdict, got.Rule)
			}
		}
	}
}

func TestAControlMarksALinkThatEndsInAFilesName(t *testing.T) {
	target := load(t, shopWith(2, ""))
	if got := click(t, target, "Delete", "/f/logo.png"); got.Verdict != Hold {
		t.Errorf("the link: got %s", got.Verdict)
	}
	for address, want := range map[string]Verdict{"/f/logo.png?x=1": Hold, "/icons/spinner.svg?v=3": Pass} {
		r := request(t, "GET "+address)
		if got := target.Decide(r, r.Change(), Situation{Acting: true, Mark: signs.Destroys}); got.Verdict != want {
			t.Errorf("a script's request for %s: got %s", address, got.Verdict)
		}
	}
}

func TestATokenHoldsEvenAChosenAddress(t *testing.T) {
	r := request(t, "GET /a?csrf=abc")
	if got := load(t, shopWith(2, "")).Decide(r, r.Change(), Situation{Acting: true, Chosen: true}); got.Verdict != Hold {
		t.Errorf("got %s", got.Verdict)
	}
}
