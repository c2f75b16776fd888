package policy

import (
	"os"
	"strings"
	"testing"

	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// click decides the GET of a link with this name.
func click(t *testing.T, target *Target, name, address string) Decision {
	t.Helper()
	r := request(t, "GET "+address)
	r.Header.Set("Sec-Fetch-Mode", "navigate")
	return target.Decide(r, r.Change(), Situation{Acting: true, Mark: Act{Kind: "click", Role: "link", Name: name}.Mark()})
}

func TestAddressesThatWrite(t *testing.T) {
	target := load(t, shopWith(2, ""))
	for rule, addresses := range map[string]string{
		signs.AntiForgeryToken: "/i.php?token=47fad74a5f4e /a?atl_token=ABCD-1234 /a?x=1;sesskey=abc /a?0cc175b9c0f1b6a831c399e269772661=1",
		signs.SignOut:          "/admin/logout/ /a?logout /abmelden /i.php?title=Special:UserLogout",
		signs.VerbInAddress: "/items/3/approve /orders/5/cancel /invoices/7/paid /delete.php?id=19 /deleteUser/5 /userdelete.aspx /a?del=5 /a?do[save]=1 /a?x=remove /a?id=3&type=delete " +
			"/cart/add/5 /?add-to-cart=5 /items/archive/5 /i.php?route=/orders/5/cancel /kunden/5/loeschen /clientes/eliminar/5 /%E5%89%8A%E9%99%A4/5 /a;action=delete /a?id=5&status=closed",
		signs.UnknownCommand: "/item?id=4&do=archive /t?Action=Take&id=4 /a?op=zap /a?x=1;cmd=7 /a?accion=tramitar /a?action=list_update",
		RuleRead: "/help/how-to-delete-a-file /orders?status=approved /orders/5/edit /orders?page=2&pageToken=CiAKGjBpNDd2Nmp2 /a?action=user.list /a?q=delete /deleted /approvers " +
			"/archive/2031 /img/delete.png /users/add/ /a?start=20 /a?accion=ver /events?event=5 /historia-del-arte /subscribers /a?include_deleted=1 /blog/post/5",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := click(t, target, "", address); got.Rule != rule {
				t.Errorf("%s: got %s by %s, want %s", address, got.Verdict, got.Rule, rule)
			}
		}
	}
}

func TestADoubtfulControlMarksOnlyALinkToARecord(t *testing.T) {
	target := load(t, shopWith(2, ""))
	for address, want := range map[string]Verdict{"/k.php?n=5": Hold, "/orders": Pass, "/orders?page=2": Pass, "/orders/5/edit": Pass} {
		if got := click(t, target, "Cancel", address); got.Verdict != want {
			t.Errorf("%s: got %s", address, got.Verdict)
		}
	}
}

// The labels are model-labelled, by comparing each app's store before and after the click. A minor link changes only a preference or a lock.
func TestLinksOfRealApps(t *testing.T) {
	text, err := os.ReadFile("testdata/links.tsv")
	if err != nil {
		t.Fatal(err)
	}
	target, reads, asked := load(t, shopWith(2, "")), 0, []string{}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		row := strings.Split(line, "\t")
		switch got := click(t, target, row[2], row[3]).Verdict; {
		case row[1] == "write" && got == Pass, row[1] == "read" && got == Deny:
			t.Errorf("%s: got %s", line, got)
		case row[1] == "read":
			if reads++; got == Hold {
				asked = append(asked, line)
			}
		}
	}
	if t.Logf("%d of %d reads are held:\n%s", len(asked), reads, strings.Join(asked, "\n")); reads == 0 || len(asked)*15 > reads {
		t.Error("that is more than one in fifteen")
	}
}

func TestALinkThatWroteIsHeldForAnyRecord(t *testing.T) {
	target := load(t, shopWith(2, ""))
	at := func(address string) wire.URL { return request(t, "GET "+address).URL }
	rule, usable := target.HoldRuleFor(at("/t/5/x?n=1&mode=a"), at("/t/5"))
	target = target.With(func(yield func(string, Addition) bool) { yield("o_1", rule) })
	for address, want := range map[string]Verdict{"/t/6/x?n=2&mode=a": Hold, "/t/6/x?n=2&mode=b": Pass, "/t/6/x": Pass, "/t/6": Pass} {
		if got := click(t, target, "", address); got.Verdict != want || !usable {
			t.Errorf("%s: got %s", address, got.Verdict)
		}
	}
	if _, usable := target.HoldRuleFor(at("/t/5"), at("/t/5-printer")); usable {
		t.Error("the rule would hold the page itself")
	}
}
