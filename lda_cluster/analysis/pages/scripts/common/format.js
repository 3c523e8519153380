const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const LIST = new Intl.ListFormat("en-GB");

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/**
 * @param {number | null | undefined} value
 * @param {number} digits
 */
export const fixed = (value, digits) => (value == null ? "–" : value.toFixed(digits));

/** @param {number} share */
export const percent = (share, digits = share > 0 && share < 0.01 ? 2 : 1) => `${(100 * share).toFixed(digits)}%`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} items */
export const listed = (items) => LIST.format(items);

/** @param {string} text */
export const quoted = (text) => `“${text}”`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 7200) return `${fixed(seconds / 3600, 1)} hours`;
  if (seconds >= 120) return `${fixed(seconds / 60, 1)} minutes`;
  return `${fixed(seconds, seconds < 1 ? 3 : 1)} seconds`;
}
