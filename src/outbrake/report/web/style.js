// Colours and type shared by everything that is drawn on a canvas.

export const FONT = 'Inter, "Segoe UI", "Helvetica Neue", Roboto, Arial, sans-serif';
export const INK = "#10141b";
export const CHALK = "#eef1f4";
export const ACCENT = "#ffd23f";
export const GO = "#35e08a";
export const STOP = "#ff4d4d";
export const PLAN = "#4fd8ff";

/** Sunlight comes from the north-west; this is where it throws a shadow of unit length. */
export const SHADOW = { x: 0.6, y: -0.8 };

/** @param {string} colour "#rrggbb" */
const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** Black or white, whichever can be read on `colour`. @param {string} colour */
export function inkOn(colour) {
  const [red, green, blue] = channels(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 150 ? INK : "#ffffff";
}

/** @param {string} colour @param {number} share Towards white; towards black if negative. */
export function lightened(colour, share) {
  const towards = share > 0 ? 255 : 0;
  const mixed = channels(colour).map((value) => value + (towards - value) * Math.abs(share));
  return `rgb(${mixed.map(Math.round)})`;
}
