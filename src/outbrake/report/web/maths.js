/** @import { Box, Point, Pose } from "./types.js" */

export const TAU = 2 * Math.PI;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(from: number, to: number, share: number) => number} */
export const lerp = (from, to, share) => from + (to - from) * share;

/** A remainder that is never negative. @type {(value: number, period: number) => number} */
export const wrap = (value, period) => ((value % period) + period) % period;

/** The short way round from one angle to another. @type {(from: number, to: number) => number} */
export const turn = (from, to) => wrap(to - from + Math.PI, TAU) - Math.PI;

/** Eases from 0 to 1. @param {number} share */
export function smoothstep(share) {
  const bounded = clamp(share, 0, 1);
  return bounded * bounded * (3 - 2 * bounded);
}

/** The value at a fractional index. @param {number[]} values @param {number} index */
export function valueAt(values, index) {
  const whole = clamp(Math.floor(index), 0, values.length - 2);
  return lerp(values[whole], values[whole + 1], index - whole);
}

/**
 * The fractional index, from 0 to `last`, at which a rising sequence reaches `target`.
 * @param {(index: number) => number} item @param {number} last @param {number} target
 */
export function indexReaching(item, last, target) {
  let [low, high] = [0, last];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (item(middle) < target) low = middle;
    else high = middle;
  }
  const rise = item(high) - item(low);
  return rise > 0 ? low + clamp((target - item(low)) / rise, 0, 1) : low;
}

/** A repeatable scatter from 0 to 1 for a whole number. @param {number} key */
export function scatter(key) {
  let bits = Math.imul(key ^ (key >>> 16) ^ 0x9e3779b9, 0x45d9f3b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x45d9f3b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** @param {Pose} pose @param {number} forward @param {number} left @returns {Point} */
export function beside(pose, forward, left) {
  const [cos, sin] = [Math.cos(pose.heading), Math.sin(pose.heading)];
  return [pose.x + forward * cos - left * sin, pose.y + forward * sin + left * cos];
}

/** @returns {Box} */
export const emptyBox = () => ({
  left: Infinity,
  right: -Infinity,
  bottom: Infinity,
  top: -Infinity,
});

/** Grows `box` to hold the points. @param {Box} box @param {Point[]} points */
export function enclose(box, points, margin = 0) {
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x - margin);
    box.right = Math.max(box.right, x + margin);
    box.bottom = Math.min(box.bottom, y - margin);
    box.top = Math.max(box.top, y + margin);
  }
  return box;
}

/** @type {(a: Box, b: Box) => boolean} */
export const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.bottom < b.top && b.bottom < a.top;
