// Package demo is a small shop, and a scripted agent that enters an order in it through the real tools.
package demo

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"interlock/internal/policy"
)

var (
	//go:embed policy.yaml
	policyText string
	//go:embed shop.html
	shopHTML string

	products = map[string]string{"CH-2": "Office chair", "DK-7": "Standing desk", "LP-4": "Desk lamp"}
)

// An Order is the shop's own record.
type Order struct {
	Reference string `json:"ref"`
	Product   string `json:"product"`
	Quantity  int    `json:"qty"`
	Address   string `json:"address"`
}

// A Shop runs on loopback. Like many real apps, it saves an order twice if it gets it twice.
type Shop struct {
	URL string

	server                  *http.Server
	page                    *template.Template
	password, cookie, token string

	mu     sync.Mutex
	orders []Order
}

// AnyPort is a free one on loopback.
const AnyPort = "127.0.0.1:0"

// OpenShop is OpenShopAt for AnyPort.
func OpenShop() (*Shop, error) { return OpenShopAt(AnyPort) }

// OpenShopAt starts a shop, and puts its password where its policy looks for it.
func OpenShopAt(address string) (*Shop, error) {
	s := &Shop{password: rand.Text(), cookie: rand.Text(), token: rand.Text(), page: template.Must(template.New("").Parse(shopHTML))}
	if err := os.Setenv("DEMO_SHOP_PASSWORD", s.password); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login", s.show)
	mux.HandleFunc("POST /session", s.signIn)
	mux.HandleFunc("GET /orders", s.private(s.show))
	mux.HandleFunc("GET /orders/new", s.private(s.show))
	mux.HandleFunc("POST /orders", s.private(s.place))
	mux.HandleFunc("GET /api/orders", s.list)
	reached := *listener.Addr().(*net.TCPAddr)
	if reached.IP.IsUnspecified() {
		reached.IP = net.IPv4(127, 0, 0, 1)
	}
	s.URL, s.server = "http://"+reached.String(), &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

// Close stops the shop.
func (s *Shop) Close() { _ = s.server.Close() }

// Policy returns the policy that admits this shop.
func (s *Shop) Policy(tenant string) (*policy.Policy, error) {
	return policy.Parse("demo policy", []byte(s.policyWith("tenant: local", "tenant: "+strconv.Quote(tenant))))
}

func (s *Shop) policyWith(old, replacement string) string {
	return strings.NewReplacer("http://127.0.0.1:8080", s.URL, old, replacement).Replace(policyText)
}

// kitMark begins the policy of a kit, which a later kit may replace.
const kitMark = "# Written by `interlock demo shop`, which will write it again.\n"

// WriteKit puts in dir what another process needs to use this shop: policy.yaml, its password, and orders.csv.
func (s *Shop) WriteKit(dir string) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	orders := "reference,product,quantity,address\n"
	for i := range 20 {
		orders += fmt.Sprintf("PO-%03d,Desk lamp,%d,Warehouse %d\n", i+1, i%5+1, i%3+1)
	}
	kit := map[string]string{
		"password": s.password, "orders.csv": orders,
		"policy.yaml": kitMark + s.policyWith(`"env:DEMO_SHOP_PASSWORD"`, strconv.Quote("file:"+filepath.Join(dir, "password"))),
	}
	earlier, _ := os.ReadFile(filepath.Join(dir, "policy.yaml")) // with none, there is no kit here
	for name := range kit {
		if _, missing := os.Lstat(filepath.Join(dir, name)); missing == nil && !strings.HasPrefix(string(earlier), kitMark) {
			return fmt.Errorf("it has a file named %s that is not the demo's", name)
		}
	}
	for name, content := range kit {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
		}
	}
	return err
}

// Orders returns what the shop has stored.
func (s *Shop) Orders() []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]Order{}, s.orders...)
}

func (s *Shop) private(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("shop"); err != nil || cookie.Value != s.cookie {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		next(w, r)
	}
}

func (s *Shop) show(w http.ResponseWriter, r *http.Request) {
	const latest = 20
	orders := s.Orders()
	_ = s.page.Execute(w, map[string]any{"Page": r.URL.Path, "Products": products, "Token": s.token, "Orders": orders[max(0, len(orders)-latest):]})
}

func (s *Shop) signIn(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("user") == "robot" && r.PostFormValue("password") == s.password {
		http.SetCookie(w, &http.Cookie{Name: "shop", Value: s.cookie, HttpOnly: true})
	}
	http.Redirect(w, r, "/orders", http.StatusSeeOther)
}

func (s *Shop) place(w http.ResponseWriter, r *http.Request) {
	quantity, _ := strconv.Atoi(strings.TrimSpace(r.PostFormValue("qty")))
	order := Order{
		Reference: strings.TrimSpace(r.PostFormValue("ref")), Product: products[r.PostFormValue("sku")], Quantity: quantity,
		Address: strings.TrimSpace(strings.ReplaceAll(r.PostFormValue("addr"), "\r\n", "\n")),
	}
	if r.PostFormValue("csrf") != s.token || order.Product == "" || quantity < 1 {
		http.Error(w, "The order is not valid.", http.StatusUnprocessableEntity)
		return
	}
	s.mu.Lock()
	s.orders = append(s.orders, order)
	s.mu.Unlock()
	http.Redirect(w, r, "/orders", http.StatusSeeOther)
}

func (s *Shop) list(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(slices.DeleteFunc(s.Orders(), func(o Order) bool { return r.URL.Query().Has("ref") && o.Reference != r.FormValue("ref") }))
}
