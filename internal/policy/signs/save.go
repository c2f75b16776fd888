package signs

import (
	"slices"
	"strings"
)

var saveWords = strings.Split("save,save changes,update,submit,apply,store,ok,go,speichern,enregistrer,guardar,salvar,salva,opslaan,spara,lagre,gem,tallenna,"+
	"zapisz,uložit,mentés,kaydet,сохранить,зберегти,αποθήκευση,保存,儲存,저장,حفظ,שמור,simpan,lưu", ",")

// OnlySaves reports whether a control's name says that it saves its form, and does nothing more.
func OnlySaves(name string) bool { return slices.Contains(saveWords, strings.ToLower(strings.TrimSpace(name))) }
