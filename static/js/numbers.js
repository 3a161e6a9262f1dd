// Figures that only the browser knows, such as a running total, in the page's own style.

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}

/** @param {number} usd */
export function dollars(usd) {
  return usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
}
