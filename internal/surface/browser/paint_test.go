package browser

import (
	"testing"

	"interlock/internal/fault"
)

// No page can reach the limit at today's viewport and quality, so it is tested here.
func TestAScreenshotOverTheLimitIsRefused(t *testing.T) {
	if _, err := paint(make([]byte, 5_000_000), nil, nil); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if image, err := paint(make([]byte, 5_000_000+1), nil, nil); image != nil || !fault.Is(err, fault.LimitReached) {
		t.Errorf("over the limit: got %v, want limit_reached and no image", err)
	}
}
