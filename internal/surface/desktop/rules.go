package desktop

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// withoutRules paints over a grid's lines and a cell's frame, which tesseract takes for parts of letters. With no grid it changes nothing.
func withoutRules(grey *image.Gray) *image.Gray {
	const thickness, contrast, fewestRows = 3, 12, 8
	clean := &image.Gray{Pix: slices.Clone(grey.Pix), Stride: grey.Stride, Rect: grey.Rect}
	// A rule is darker than what is beside it, but where another crosses it, and longer than a stroke of a letter.
	erase := func(lines, length, along, across, shortest int) (gridLines []int) {
		for line := range lines {
			at := func(i, offset int) uint8 { return grey.Pix[min(max(line+offset, 0), lines-1)*across+i*along] }
			beside := func(i int) uint8 {
				return max(at(i, -thickness), at(i, thickness), at(i, -thickness-2), at(i, thickness+2))
			}
			isDark := func(i int) bool { return int(at(i, 0))+contrast < int(beside(i)) }
			erased := 0
			for start := 0; start < length; {
				end := start + 1
				for isDark(start) && end < length && (isDark(end) || at(end, 0) == at(start, 0)) {
					end++
				}
				if end-start >= shortest {
					for erased += end - start; start < end; start++ {
						pixel := &clean.Pix[line*across+start*along]
						*pixel = max(*pixel, beside(start))
					}
				}
				start = end
			}
			if erased > length/2 {
				gridLines = append(gridLines, line)
			}
		}
		return gridLines
	}
	rows := erase(grey.Rect.Dy(), grey.Rect.Dx(), 1, grey.Stride, 40)
	if len(rows) < fewestRows {
		return grey
	}
	// Specks are left where lines cross, and a selected cell has a handle there.
	for _, x := range erase(grey.Rect.Dx(), grey.Rect.Dy(), grey.Stride, 1, 15) {
		for _, y := range rows {
			whiten(clean, image.Rect(x-thickness, y-thickness, x+thickness+1, y+thickness+1).Add(grey.Rect.Min).Intersect(grey.Rect))
		}
	}
	return clean
}

// whiten fills an area with the brightest of its pixels.
func whiten(grey *image.Gray, area image.Rectangle) {
	var brightest color.Gray
	for y := area.Min.Y; y < area.Max.Y; y++ {
		brightest.Y = max(brightest.Y, slices.Max(grey.Pix[grey.PixOffset(area.Min.X, y):][:area.Dx()]))
	}
	draw.Draw(grey, area, image.NewUniform(brightest), image.Point{}, draw.Src)
}

// ruleBetween reports whether a rule was painted over between two words on one line.
func ruleBetween(grey, clean *image.Gray, left, right image.Rectangle) bool {
	for x, y := left.Max.X-1, (left.Min.Y+left.Max.Y)/2; x <= right.Min.X; x++ {
		if grey.GrayAt(x, y) != clean.GrayAt(x, y) {
			return true
		}
	}
	return false
}
