import { emptyBox, enclose } from "./maths.js";
/** @import { Box, Context, Point } from "./types.js" */

/**
 * @typedef {object} Shot What a camera looks at.
 * @property {number} x The world point that is at the anchor.
 * @property {number} y
 * @property {number} scale CSS pixels per metre.
 * @property {number} angle How far the world is turned clockwise on the screen.
 */

const MAX_PIXEL_RATIO = 2; // denser screens cost more to fill than the eye gains

/** Maps the world onto one canvas. */
export class View {
  /** @param {HTMLCanvasElement} canvas @param {Shot} shot @param {Point} anchor CSS pixels. */
  constructor(canvas, shot, anchor) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    this.width = width;
    this.height = height;
    this.scale = shot.scale;
    this.matrix = new DOMMatrix()
      .translate(...anchor)
      .scale(shot.scale, -shot.scale)
      .rotate((-shot.angle * 180) / Math.PI)
      .translate(-shot.x, -shot.y);
    this.inverse = this.matrix.inverse();
    const corners = [0, width].flatMap((x) => [0, height].map((y) => this.toWorld(x, y)));
    this.box = enclose(emptyBox(), corners);
  }

  /** @param {number} x @param {number} y @returns {Point} */
  toScreen(x, y) {
    const { a, b, c, d, e, f } = this.matrix;
    return [a * x + c * y + e, b * x + d * y + f];
  }

  /** @param {number} x @param {number} y @returns {Point} */
  toWorld(x, y) {
    const point = this.inverse.transformPoint({ x, y });
    return [point.x, point.y];
  }

  /** @param {{x: number, y: number}} point @param {number} marginM */
  sees({ x, y }, marginM) {
    const { left, right, bottom, top } = this.box;
    return x > left - marginM && x < right + marginM && y > bottom - marginM && y < top + marginM;
  }

  /** From now on `context` draws in metres. @param {Context} context */
  inWorld(context) {
    const { a, b, c, d, e, f } = this.matrix;
    inPixels(context);
    context.transform(a, b, c, d, e, f);
  }
}

const pixelRatio = () => Math.min(devicePixelRatio, MAX_PIXEL_RATIO);

/** From now on `context` draws in CSS pixels. @param {Context} context */
export function inPixels(context) {
  context.setTransform(pixelRatio(), 0, 0, pixelRatio(), 0, 0);
}

/** Gives a canvas as many pixels as it covers, and draws in CSS ones. @param {Context} context */
export function fitCanvas(context) {
  const { canvas } = context;
  const width = Math.round(canvas.clientWidth * pixelRatio());
  const height = Math.round(canvas.clientHeight * pixelRatio());
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  inPixels(context);
}

/** @param {HTMLCanvasElement} canvas @param {CanvasRenderingContext2DSettings} [settings] */
export const contextOf = (canvas, settings) =>
  /** @type {Context} */ (canvas.getContext("2d", settings));

/** @param {Box} box @param {number} width @param {number} height @returns {Shot} */
export function shotOfAll({ left, right, bottom, top }, width, height) {
  const scale = Math.min(Math.max(width, 1) / (right - left), Math.max(height, 1) / (top - bottom));
  return { x: (left + right) / 2, y: (bottom + top) / 2, scale, angle: 0 };
}

/** @param {Point[]} points */
export function pathThrough(points, path = new Path2D()) {
  points.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
  return path;
}
