package signs

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestTheMainListsCoverTwentyLanguages(t *testing.T) {
	// These are of addresses, methods and icons, which are mostly English, or of one language's grammar.
	narrow := strings.Fields("change-picture weak-picture state lead-in verb-ending not-a-command page view read command-field destroy-question change-record opens-form upkeep record collection store")
	files, _ := fs.Glob(wordFiles, "words/*.txt")
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".txt")
		if languages := len(readWords(name)); languages == 0 || languages < 20 && !slices.Contains(narrow, name) {
			t.Errorf("%s has %d languages", name, languages)
		}
	}
}

func TestControlsAreMarkedByTheirCommands(t *testing.T) {
	for want, names := range map[Mark]string{
		Destroys: "Delete|DELETE (2)|Delete page|Permanently delete|Yes, delete it|Move to Trash|rollback 1 edit|Datensatz löschen|Supprimer la ligne|削除|この行を削除する|" +
			"批量删除|删除订单|삭제하기|Удалить запись|حذف|हटाएं|SİL|Kaydı sil|Usuń|Poista|Xóa|ลบรายการ|Hapus|Διαγραφή|🗑️|Delete “A very long title of some old draft post”",
		Changes: "Approve|Mark as paid|Cancel order|Take ticket|Assign to me|Add to cart|Log out|Genehmigen|Als gelesen markieren|Approuver|Aprobar|承認|批准|승인|Одобрить|" +
			"Onayla|Hyväksy|Godkänn|Zatwierdź|Duyệt|อนุมัติ|ログアウト|Clear cache",
		MayChange: "Archive|Cancel|Watch|×|✔|Annuler|キャンセル",
		Submits:   "Add|Create issue|Submit|追加|Change password",
		Unmarked: "Approved|Deleted items|How to delete a file|Trash (2)|Remove from sorting|Release notes|Revert Manager|Edit|Next|Yes|OK|Toggle navigation|Clear filters|Start page|" +
			"Gelöscht|Wie Daten löschen|已删除|削除済み|削除方法|삭제됨|Удалённые|Eliminados|Removal policy|Remove stains from a carpet in five easy steps|",
	} {
		for name := range strings.SplitSeq(names, "|") {
			if got := (Control{Role: "link", Name: name}).Mark(); got != want {
				t.Errorf("%q: got mark %d, want %d", name, got, want)
			}
		}
	}
}

func TestPicturesAndQuestionsMarkAControl(t *testing.T) {
	for want, controls := range map[Mark][]Control{
		Destroys: {
			{Icon: "fa fa-trash-alt"},
			{Name: "\uf1f8", Icon: "btn b_drop.png DeleteIcon"},
			{Name: "×", Icon: "Eliminar"},
			{Name: "Yes", Prompt: "Delete record 5? Yes No"},
			{Name: "Kyllä", Prompt: "Poistetaanko tietue?"},
		},
		Changes:   {{Icon: "icon-approve"}, {Name: "Igen", Prompt: "Biztos?"}, {Name: "Ndiyo", Prompt: "Una uhakika?", InDialog: true}},
		MayChange: {{Icon: "bi bi-x"}},
		Unmarked: {
			{Icon: "fa fa-eye d-block disabled dropdown-toggle"},
			{Name: "Details", Icon: "delete"},
			{Name: "Yes", Prompt: "By staff status All Yes No"},
			{Name: "Cancel", Prompt: "Delete record 5?", InDialog: true},
			{Name: "Orders", Prompt: "Need help? Orders"},
		},
	} {
		for _, c := range controls {
			if got := c.Mark(); got != want {
				t.Errorf("%+v: got mark %d, want %d", c, got, want)
			}
		}
	}
}

func TestTokensAreKnownByNameLookAndSource(t *testing.T) {
	const random, id = "Zq81xYw72LmN4pQ9aB", "0b9f6a52-3c1d-4e7f-9a88-5d2c41e0b7aa"
	for _, c := range []struct {
		name, value string
		from        Source
		want        string
	}{
		{"k", random, FromField, random},
		{"X-Tenant", "Bearer " + random, FromPage, random},
		{"access_token", id, FromField, id},
		{"state", `{"user":"ann","jwt":"abcdef12345678"}`, FromPage, "abcdef12345678"},
		{"(body)", "<call><session>" + random + "</session></call>", FromField, random},
		{"pageToken", random, FromField, ""},
		{"customer_id", random, FromField, ""},
		{"n", id, FromField, ""},
		{"method", "getCustomerByName2", FromField, ""},
		{"file", "invoice-2031-000123-final.pdf", FromField, ""},
		{"session", "Keynote-morning", FromField, ""},
		{"X-Requested-With", "XMLHttpRequest", FromPage, ""},
	} {
		if got := strings.Join(TokensIn(c.name, c.value, c.from), " "); got != c.want {
			t.Errorf("%s=%s: got %q, want %q", c.name, c.value, got, c.want)
		}
	}
}

func TestCardsAreKnownByTheirValues(t *testing.T) {
	for want, forms := range map[bool][]string{
		true: {
			"a=4111 1111 1111 1111", "a=４１１１　１１１１　１１１１　１１１１", "a=4111111111111111&b=12/31", "a=5555555555554444&b=12&c=2031&d=123",
			"a=4111&b=1111&c=1111&d=1111&e=12/31",
		},
		false: {"a=4111111111111111", "a=4111111111111111&b=100", "Bestellnummer=4111 1111 1111 1111", "注文番号=4111111111111111&b=12/31", "a=4111 1111 1111 1112&b=12/31"},
	} {
		for _, form := range forms {
			var fields []Field
			for pair := range strings.SplitSeq(form, "&") {
				label, value, _ := strings.Cut(pair, "=")
				fields = append(fields, Field{Label: label, Value: value})
			}
			if NewRequest("POST", "app.test", nil, fields).CarriesCard() != want {
				t.Errorf("%s: want %v", form, want)
			}
		}
	}
	if got := MaskCards(Field{Value: "use 4111111111111111 please"}); got != "use •••• 1111 please" {
		t.Errorf("got %q", got)
	}
}

func TestPasswordsInAnyLanguage(t *testing.T) {
	for _, prompt := range []string{"Password: ", "Enter passphrase for key:", "Mot de passe : ", "请输入密码：", "Пароль:", "PASSWORD ===> "} {
		if !IsPasswordPrompt(prompt) || !AsksForCredential(prompt) {
			t.Errorf("%q asks for no password", prompt)
		}
	}
	for _, prompt := range []string{"Passport: ", "Spinner:", "Password changed"} {
		if IsPasswordPrompt(prompt) {
			t.Errorf("%q asks for a password", prompt)
		}
	}
}
