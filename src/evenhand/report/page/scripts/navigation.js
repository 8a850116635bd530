// Opening a browser: by its own heading, by a link, by Back or by a reload.

for (const browser of document.querySelectorAll(".browser")) {
  const { name } = browser.dataset, summary = browser.querySelector("summary");
  let started;
  const refresh = async () => (await (started ??= startBrowser(browser)))(readAddress(name) ?? {});

  // A link does not open texts that may offend. It leads to the warning, which the reader opens.
  async function arrive() {
    if (!("warns" in browser.dataset) || wasOpened(name)) browser.open = true;
    if (browser.open) await refresh();
    summary.scrollIntoView({ block: browser.open ? "start" : "center" });
    summary.focus({ preventScroll: true });
  }

  browser.addEventListener("toggle", () => {
    if (!browser.open) return;
    rememberOpened(name);
    if (!started || "warns" in browser.dataset) refresh();
  });
  addEventListener("popstate", () => {
    if (!browser.open && readAddress(name)) arrive();
    else if (browser.open && (readAddress(name) || !location.hash)) refresh();
  });
  for (const link of document.querySelectorAll("a[href^='#in=']")) {
    const { in: target, ...choices } = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
    if (target !== name) continue;
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      writeAddress(name, choices, true);
      arrive();
    };
  }
  if (readAddress(name)) arrive();
}
