// Receives a session's frames, for as long as the tab is in sight.

/**
 * @typedef {{label: string, group?: string, selected?: boolean, usable?: boolean}} Option
 * @typedef {{left: number, bottom: number, options: Option[]}} Menu
 * @typedef {{code: string, message: string, hint?: string}} Problem
 *
 * @typedef {object} Frame
 * @property {string} tag
 * @property {string} [image] A JPEG in base64, unless the last still stands.
 * @property {string} [address]
 * @property {string} [cursor]
 * @property {string} [note]
 * @property {{kind: string, text: string}} [dialog]
 * @property {Menu} [menu]
 * @property {boolean} [loading]
 * @property {boolean} [waiting]
 * @property {boolean} [in_control]
 */

const RETRY = 1000;
/** The server sends something every few seconds, even of a still page. */
const SILENCE = 12_000;
const UNREACHABLE = { code: "unavailable", message: "Interlock cannot be reached" };

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}

/**
 * @param {string} address
 * @param {(frame: Frame, picture: ImageBitmap | undefined) => void} show
 * @param {(problem: Problem) => void} stop Called whenever the stream breaks. It is then tried again.
 * @param {AbortSignal} signal
 */
export function watchFrames(address, show, stop, signal) {
  /** @type {EventSource | undefined} */
  let stream;
  let timer = 0;
  let tag = "";
  let signedOut = false;
  let drawn = Promise.resolve();

  const close = () => {
    stream?.close();
    clearTimeout(timer);
  };
  const fail = (/** @type {Problem} */ problem) => {
    close();
    // A refused request looks the same as one that never arrived.
    if (!signedOut || problem !== UNREACHABLE) drawn = drawn.then(() => stop(problem));
    signedOut ||= problem.code === "unauthenticated";
    tag = "";
    timer = setTimeout(open, RETRY);
  };
  const expect = () => {
    clearTimeout(timer);
    timer = setTimeout(() => fail(UNREACHABLE), SILENCE);
  };
  const open = () => {
    close();
    if (document.hidden || signal.aborted) return;
    const url = new URL(address, location.href);
    url.searchParams.set("after", tag);
    stream = new EventSource(url);
    expect();
    stream.addEventListener("frame", ({ data }) => {
      const frame = /** @type {Frame} */ (JSON.parse(data));
      [tag, signedOut] = [frame.tag, false];
      expect();
      drawn = drawn.then(async () => {
        const picture = frame.image ? await decode(frame.image).catch(() => undefined) : undefined;
        show(frame, picture);
        picture?.close();
      });
    });
    stream.addEventListener("more", () => {
      close();
      void drawn.then(open);
    });
    stream.addEventListener("stop", ({ data }) => fail(JSON.parse(data)));
    stream.addEventListener("error", () => fail(UNREACHABLE));
  };
  document.addEventListener("visibilitychange", open, { signal });
  signal.addEventListener("abort", close);
  open();
}
