// Links with a `download` attribute. The browser says nothing of their requests until the server has answered.

let requested = "";

export function watchDownloads() {
  /** @type {{addEventListener: (type: string, listener: (event: Event) => void) => void} | undefined} */
  const navigation = Reflect.get(window, "navigation");
  navigation?.addEventListener("navigate", (event) => {
    const { downloadRequest, destination } = /** @type {Event & {downloadRequest: ?string, destination: {url: string}}} */ (event);
    if (event.isTrusted && downloadRequest !== null && destination.url.startsWith("http")) requested = destination.url.replace(/#.*/, "");
  });
}

/** The address of the last one that was followed, once. */
export function takeDownload() {
  const address = requested;
  requested = "";
  return address;
}
