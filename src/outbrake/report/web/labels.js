// Text and markers that keep their size and stay upright. Everything here is in CSS pixels.

import { TAU } from "./maths.js";
import { FONT, INK, inkOn } from "./style.js";
/** @import { Context, Entrant, Point } from "./types.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Area About its centre. */

const TAG_HEIGHT = 19;
const TAG_PADDING = 6;
const MAX_TAG_TEXT = 150;

/** @param {Context} context @param {number} sizePx */
function setType(context, sizePx) {
  context.font = `700 ${sizePx}px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
}

/**
 * A round marker with a number in it.
 * @param {Context} context @param {Point} at @param {number} radius
 * @param {{text?: string, fill: string, ink: string, rim: string}} look
 */
export function drawRoundel(context, [x, y], radius, { text, fill, ink, rim }) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  Object.assign(context, { fillStyle: fill, strokeStyle: rim, lineWidth: radius / 5.5 });
  context.fill();
  context.stroke();
  if (!text) return;
  setType(context, Math.round(1.15 * radius));
  context.fillStyle = ink;
  context.fillText(text, x, y + 0.5);
}

/** @type {(context: Context, at: Point, radius: number, entrant: Entrant, rim: string) => void} */
export function drawCarMarker(context, at, radius, { number, colour }, rim) {
  const text = radius >= 7 ? String(number) : "";
  drawRoundel(context, at, radius, { text, fill: colour, ink: inkOn(colour), rim });
}

/** Name tags for one frame. A tag that would cover an earlier one is left out. */
export class Tags {
  /** @type {Area[]} */
  #placed = [];

  /** @param {Context} context */
  constructor(context) {
    this.context = context;
  }

  /** No tag will cover this square. @param {Point} centre @param {number} side */
  keepClear([x, y], side) {
    this.#placed.push({ x, y, width: side, height: side });
  }

  /**
   * @param {Point} at The tag's centre. @param {string} text
   * @param {{stripe: string, fill?: string, ink?: string}} look
   */
  add([x, y], text, { stripe, fill = `${INK}d9`, ink = "#ffffff" }) {
    const { context } = this;
    setType(context, 11);
    const width = Math.min(context.measureText(text).width, MAX_TAG_TEXT) + 2 * TAG_PADDING + 3;
    const covers = (/** @type {Area} */ other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 &&
      Math.abs(other.y - y) < (other.height + TAG_HEIGHT) / 2;
    if (this.#placed.some(covers)) return;
    this.#placed.push({ x, y, width, height: TAG_HEIGHT });
    const [left, top] = [x - width / 2, y - TAG_HEIGHT / 2];
    context.fillStyle = fill;
    context.fillRect(left, top, width, TAG_HEIGHT);
    context.fillStyle = stripe;
    context.fillRect(left, top, 3, TAG_HEIGHT);
    context.fillStyle = ink;
    context.fillText(text, x + 1.5, y + 0.5, MAX_TAG_TEXT);
  }
}
