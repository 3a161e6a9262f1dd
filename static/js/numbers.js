// Figures that only the browser knows, such as a running total, in the page's own style.

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}

/** @param {number} usd */
export function dollars(usd) {
  const digits = usd < 0.1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 4 };
  return usd.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}
