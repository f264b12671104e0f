import { connection } from "./client.js";
import { showFrame } from "./shell/frame.js";
import { showPairing, showUnreachable } from "./shell/gates.js";
import { watchVisit } from "./shell/kiosk.js";
import { refreshStatus, status } from "./shell/status.js";
import { takeTokenFromUrl, token } from "./token.js";

async function start() {
  takeTokenFromUrl();
  // A link that differs only in its fragment does not load the page again.
  addEventListener("hashchange", () => takeTokenFromUrl() && location.reload());
  if (!token()) return showPairing();
  connection.addEventListener("refused", () => showPairing({ refused: true }));
  try {
    await refreshStatus();
  } catch (error) {
    return error.kind === "cancelled" || showUnreachable(error);
  }
  if (status.kiosk) watchVisit(status.visit_seconds);
  showFrame();
}

start();
