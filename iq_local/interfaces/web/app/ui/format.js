export const number = (value) => Number(value).toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function money(amount, currency) {
  const digits = Number.isInteger(Number(amount)) ? 0 : 2;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: 2 };
  const signed = /^[A-Z]{3}$/.test(currency ?? "") && { style: "currency", currency };
  return Number(amount).toLocaleString("en", { ...options, ...signed });
}

export function day(iso) {
  // Without a time, a date is read as UTC, and is the day before in the Americas.
  const date = new Date(iso.includes("T") ? iso : `${iso}T00:00`);
  return date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
}

export const time = (iso) => new Date(iso).toLocaleTimeString("en-GB", { timeStyle: "short" });
