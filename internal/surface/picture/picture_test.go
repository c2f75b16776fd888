package picture

import (
	"image"
	"testing"
)

func TestATagCoversNoSmallIcon(t *testing.T) {
	screen := image.Rect(0, 0, 400, 300)
	icons := []image.Rectangle{image.Rect(100, 0, 116, 16), image.Rect(120, 0, 136, 16), image.Rect(100, 100, 116, 116)}
	for _, icon := range icons {
		tag := Label{Box: icon}.place(image.Pt(25, 14), screen, icons)
		for _, other := range icons {
			if tag.Overlaps(other) || !tag.In(screen) {
				t.Errorf("the tag of %v is at %v", icon, tag)
			}
		}
	}
}
