package policy

import (
	"strings"
	"testing"

	"interlock/internal/policy/signs"
)

func TestLinksWhoseControlGivesNoSign(t *testing.T) {
	target := load(t, shopWith(2, ""))
	for want, addresses := range map[Verdict]string{
		Hold: "/items/5/submit /items/5/apply /items/5/transfer /items/5/import /items/5/transfer/7 /items/5/apply-discount /apply.php?id=5 " +
			"/cache/clear /queue/pause /create_backup /create-backup /backups/create /logs/rotate /resetCounters /reset_password?id=5 " +
			"/a?id=3&newstatus=2 /a?id=3&new_owner=bob /items/3?setPriority=1 /a?action=rotate_log /a?do=shuffleList /a?op=admin.rotate_log " +
			"/people/mark-all-read /people/5/mark-vip /blog/delete-the-post /blog/publish-all /admin/restart-the-server /blog/save-the-date?id=5 " +
			"/a?event=zap&id=5 /a?event=user.zap /a?event=archive /a?event=delete /kliendid/5/kustuta /wateja/5/futa",
		Pass: "/items/5/edit /items/new /items/5/change /items/5/import/new /items/5/transfers /jobs/apply /order_history /wiki/Star_Wars /password/reset /reset_password " +
			"/create-account /backups /people/mark-smith /blog/save-the-date /?event=conference /a?id=3&newest=1 /a?id=3&new_window=1 " +
			"/a?action=user_list /a?action=view_log /a?action=widget.list /a?action=recent_history",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := click(t, target, "", address); got.Verdict != want {
				t.Errorf("%s: got %s by %s", address, got.Verdict, got.Rule)
			}
		}
	}
}

func TestCommandsInMoreLanguages(t *testing.T) {
	for want, names := range map[signs.Mark]string{
		signs.Destroys: "Kustuta|Obriši zapis|Обриши|Изтрий|Ištrinti|Dzēst|Zmazať|Izbriši|Futa|பதிவை நீக்கு|రికార్డును తొలగించు|Burahin",
		signs.Changes:  "Kinnita|Odobri|Сачувај|Одобри|Patvirtinti|Apstiprināt|Schváliť|Shrani|Idhinisha|சேமி|ఆమోదించు|Aprubahan",
	} {
		for name := range strings.SplitSeq(names, "|") {
			if got := (signs.Control{Role: "link", Name: name}).Mark(); got != want {
				t.Errorf("%q: got mark %d, want %d", name, got, want)
			}
		}
	}
}
