// The browser's tabs, and Chrome's leave to read them.

import { readPage, stopReading } from "./page.js";
import { Problem } from "./server.js";

// Not "http://*/*" too: giving that up takes the loopback permission away with it.
const SITES = { origins: ["https://*/*"] };
const WEB = /^https?:/;
const PATIENCE_MS = 25_000;
const FAILURES = {
  network: "It leads off this site, or could not be reached.",
  size: "The page is too large to read.",
  slow: "The page took too long to answer.",
  type: "It is not a web page.",
};

/** Runs `work` with access to https sites, and then gives that up. Call it within a click. */
export async function withSites(work) {
  if (!(await chrome.permissions.request(SITES))) {
    throw new Problem("denied", "Chrome's request was declined, so no tab was read.");
  }
  try {
    return await work();
  } finally {
    await releaseSites();
  }
}

export function releaseSites() {
  return chrome.permissions.remove(SITES);
}

export async function activeTab() {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  // Chrome hides the address of a tab that the extension may not read.
  if (!tab?.url) {
    throw new Problem(
      (await chrome.permissions.contains(SITES)) ? "input" : "access",
      "The panel may not read this tab yet. On a shop's page, click the iq-local icon in the " +
        "toolbar, and try again.",
    );
  }
  if (!WEB.test(tab.url)) {
    throw new Problem("input", "This tab holds no web page. Open a shop's page.");
  }
  return tab;
}

/** This window's web pages, and the count of tabs that the panel may not see. */
export async function webTabs() {
  const all = await chrome.tabs.query({ currentWindow: true });
  return [all.filter((tab) => WEB.test(tab.url)), all.filter((tab) => !tab.url).length];
}

/** The tab's page, or that of a link on its site. */
export async function read(tab, link, signal) {
  if (tab.discarded || tab.frozen) {
    throw new Problem("input", "Chrome has put this tab to sleep. Open it, and try again.");
  }
  const page = await new Promise((resolve, reject) => {
    const stop = () => {
      inject(tab, stopReading);
      reject(signal.reason);
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", stop);
    // A tab that shows an alert runs no script until it is answered.
    const timer = setTimeout(resolve, PATIENCE_MS, { failure: "slow" });
    inject(tab, readPage, link).then((result) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      resolve(result);
    });
  });
  if (link && (!page || page.failure === "left")) {
    throw new Problem("left", "The tab of results was closed or left. Open it, and walk again.");
  }
  if (!page) throw new Problem("input", "Chrome could not read this tab. Reload it, and try again.");
  if (page.status === 429) {
    throw new Problem("shop", "The shop asks for fewer requests, so the walk ended. Try later.");
  }
  if (page.failure) {
    const why = FAILURES[page.failure] ?? `The shop answered with error ${page.status}.`;
    throw new Problem("input", why);
  }
  return page;
}

function inject(tab, func, ...args) {
  return chrome.scripting.executeScript({ target: { tabId: tab.id }, func, args }).then(
    ([frame]) => frame?.result,
    () => null,
  );
}
