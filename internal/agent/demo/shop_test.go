package demo

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAKitReplacesOnlyAKit(t *testing.T) {
	shop, err := OpenShop()
	if err != nil {
		t.Fatal(err)
	}
	defer shop.Close()
	again := t.TempDir()
	for range 2 {
		if err := shop.WriteKit(again); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"policy.yaml", "orders.csv", "password"} {
		dir := t.TempDir()
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := shop.WriteKit(dir)
		if now, _ := os.ReadFile(file); err == nil || string(now) != "mine" {
			t.Errorf("%s is now %.40q, and the error is %v", name, now, err)
		}
	}
}
