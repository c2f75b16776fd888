// Draws the screen larger than its pane, which then scrolls.

/** The most that one of the session's pixels is enlarged. */
const LARGEST = 2;

export class Zoom {
  #factor = 1;

  /** @param {HTMLElement} pane @param {HTMLCanvasElement} canvas */
  constructor(pane, canvas) {
    this.pane = pane;
    this.canvas = canvas;
  }

  /** Keeps what is at a point of the window, or else in the middle, where it is. @param {number} times @param {{x: number, y: number}} [around] */
  by(times, around) {
    const pane = this.pane.getBoundingClientRect();
    const { x, y } = around ?? { x: pane.left + pane.width / 2, y: pane.top + pane.height / 2 };
    const before = this.canvas.getBoundingClientRect();
    if (!before.width) return;
    this.#factor = Math.max(1, Math.min(this.#factor * times, (LARGEST * this.canvas.width) / this.pane.clientWidth));
    this.canvas.style.width = `${this.#factor * 100}%`;
    const after = this.canvas.getBoundingClientRect();
    const grown = after.width / before.width;
    this.pan(after.left + (x - before.left) * grown - x, after.top + (y - before.top) * grown - y);
  }

  /** Returns how much of the distance there was no room for. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const { scrollLeft, scrollTop } = this.pane;
    this.pane.scrollBy(dx, dy);
    const left = (/** @type {number} */ rest) => (Math.abs(rest) < 1 ? 0 : rest);
    return { dx: left(dx - (this.pane.scrollLeft - scrollLeft)), dy: left(dy - (this.pane.scrollTop - scrollTop)) };
  }
}
