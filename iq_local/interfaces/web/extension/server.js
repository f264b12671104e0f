// The local server: pairing with it, and calling it.

const KEY = "pairing";
const OFF = "The assistant is not running. Start it with `iq serve`, and try again.";
const MESSAGES = {
  token: "The server does not know this token. Run `iq extension`, and paste its link.",
  kiosk: "A kiosk keeps no pages. Run `iq serve` without `--kiosk`.",
};
MESSAGES.visit = MESSAGES.kiosk;

/** Something that the user can act on. The message names the cause and the next step. */
export class Problem extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

export class Server {
  constructor({ origin, token }) {
    this.origin = origin;
    this.token = token;
  }

  static async paired() {
    await chrome.storage.local
      .setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" })
      .catch(() => {}); // Older versions of Chrome cannot hide this area from injected scripts.
    const { [KEY]: pairing } = await chrome.storage.local.get(KEY);
    return pairing ? new Server(pairing) : null;
  }

  static async pair(link) {
    const pairing = readLink(link);
    const server = new Server(pairing);
    await server.call("GET", "status");
    await chrome.storage.local.set({ [KEY]: pairing });
    return server;
  }

  static unpair() {
    return chrome.storage.local.remove(KEY);
  }

  async call(method, path, body, signal) {
    let response;
    try {
      response = await fetch(`${this.origin}/api/${path}`, {
        method,
        headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
        body: JSON.stringify(body),
        credentials: "omit",
        redirect: "error",
        signal,
      });
    } catch {
      signal?.throwIfAborted();
      throw new Problem("off", OFF);
    }
    if (response.status === 204) return null;
    const reply = await response.json().catch(() => null);
    signal?.throwIfAborted();
    if (response.ok && reply) return reply;
    if (!reply?.kind) {
      throw new Problem("off", `Another program answers at ${this.origin}. Check \`iq serve\`.`);
    }
    if (reply.kind === "request" && response.status === 413) {
      throw new Problem("limit", "The page is too large to read. Open a shorter one.");
    }
    throw new Problem(reply.kind, MESSAGES[reply.kind] ?? reply.detail);
  }
}

function readLink(link) {
  const match = /^http:\/\/(?:127\.0\.0\.1|localhost)(:\d{1,5})?\/?#token=(\S+)$/.exec(link.trim());
  try {
    const token = decodeURIComponent(match[2]);
    const { origin } = new URL(`http://127.0.0.1${match[1] ?? ""}`);
    if (/^[!-~]+$/.test(token)) return { origin, token };
  } catch {
    // No match, a bad port and a bad escape all call for the same advice.
  }
  throw new Problem(
    "link",
    "That is not a pairing link. Paste the one from `iq extension`, which begins `http://127.0.0.1`.",
  );
}
