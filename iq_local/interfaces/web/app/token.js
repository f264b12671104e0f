const KEY = "token";

export const token = () => sessionStorage.getItem(KEY);
export const dropToken = () => sessionStorage.removeItem(KEY);

/** Takes the link that `iq serve` printed, or the bare token. Says whether it was one. */
export function keepToken(text) {
  const given = new URLSearchParams(`token=${text.trim().split("#token=").at(-1)}`).get(KEY);
  const fitsHeader = /^[\x21-\x7e]+$/.test(given);
  if (fitsHeader) sessionStorage.setItem(KEY, given);
  return fitsHeader;
}

export function takeTokenFromUrl() {
  if (!location.hash.startsWith("#token=")) return false;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname);
  return true;
}
