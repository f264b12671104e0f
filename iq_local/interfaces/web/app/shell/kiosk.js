import { connection } from "../client.js";
import { showFarewell } from "./gates.js";
import { checkStatus } from "./status.js";

const watching = new AbortController();
let idle;

export function endVisit() {
  watching.abort();
  clearTimeout(idle);
  history.replaceState(null, "", location.pathname);
  showFarewell();
}

/** Keeps the server's clock: a visit ends `seconds` after its last request. */
export function watchVisit(seconds) {
  const { signal } = watching;
  let lastSent;

  function sent() {
    lastSent = Date.now();
    clearTimeout(idle);
    idle = setTimeout(endVisit, seconds * 1000);
  }

  // Someone who reads or types is not idle, though they ask the server for nothing.
  function touched() {
    if (Date.now() - lastSent > (seconds * 1000) / 10) checkStatus();
  }

  sent();
  connection.addEventListener("sent", sent, { signal });
  connection.addEventListener("expired", endVisit, { signal });
  addEventListener("pagehide", endVisit, { signal });
  for (const name of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(name, touched, { signal, passive: true });
  }
}
