// The few array operations that JavaScript lacks.

/** @param {number} length */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

/** @param {ArrayLike<number>} values */
export function total(values) {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

/** The index of the first largest value. @param {ArrayLike<number>} values */
export function argmax(values) {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** @param {ArrayLike<number>} values */
export function largest(values) {
  return values[argmax(values)] ?? 0;
}

/** The indices of the values above `floor`, the largest first and equals in order.
 * @param {ArrayLike<number>} values */
export function ranked(values, floor = 0) {
  const indices = [];
  for (let i = 0; i < values.length; i++) if (values[i] > floor) indices.push(i);
  return indices.sort((a, b) => values[b] - values[a]);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

/** A number from 0 to 1 that looks random and depends only on the arguments.
 * @param {number} a @param {number} b */
export function scatter(a, b) {
  let bits = Math.imul(a + 1, 0x9e3779b1) ^ Math.imul(b + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 12), 0x297a2d39);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

/** Repeats the last answer for as long as `key` stays the same.
 * @template T @param {() => unknown} key @param {() => T} compute @returns {() => T} */
export function remembered(key, compute) {
  /** @type {{key: string, value: T} | undefined} */
  let last;
  return () => {
    const now = JSON.stringify(key());
    if (last?.key !== now) last = { key: now, value: compute() };
    return last.value;
  };
}
