// Artwork that never moves, batched by paint and by place so that a frame draws only what it sees.

import { TAU, emptyBox, enclose, overlap } from "./maths.js";
import { pathThrough } from "./view.js";
/** @import { Box, Context, Point } from "./types.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Paint
 * @property {number} layer Higher layers cover lower ones.
 * @property {string} colour
 * @property {number} [widthM] Strokes lines of this width; without it, shapes are filled.
 * @property {number} [minWidthPx] Keeps a line visible from far away.
 * @property {number} [detailM] The size of its features: left out where that is under a pixel.
 */

export const Layer = {
  TERRAIN: 0,
  DECK_SHADOW: 1,
  RUNOFF: 2,
  MOWING: 3,
  VERGE: 4,
  ROAD: 5,
  RUBBER: 6,
  KERB: 7,
  PAINT: 8,
  RELIEF: 9,
  SHADOW: 10,
  STRUCTURE: 11,
  TRIM: 12,
  TOP: 13,
};

const CELL_UNITS = 60;

export class Sheet {
  /** @type {Map<string, Pen>} */
  #pens = new Map();
  /** @type {Pen[]} */
  #inOrder = [];

  /** @param {number} unit */
  constructor(unit) {
    this.cellM = CELL_UNITS * unit;
  }

  /** @param {Paint} paint */
  pen(paint) {
    const key = JSON.stringify(paint);
    let pen = this.#pens.get(key);
    if (!pen) {
      this.#pens.set(key, (pen = new Pen(paint, this.cellM)));
      this.#inOrder = [...this.#pens.values()].sort((a, b) => a.paint.layer - b.paint.layer);
    }
    return pen;
  }

  /** @param {Context} context In metres. @param {View} view */
  draw(context, view) {
    context.lineCap = "butt";
    context.lineJoin = "bevel";
    for (const pen of this.#inOrder) pen.draw(context, view);
  }
}

export class Pen {
  /** @type {Map<string, {path: Path2D, box: Box}>} */
  #batches = new Map();

  /** @param {Paint} paint @param {number} cellM */
  constructor(paint, cellM) {
    this.paint = paint;
    this.cellM = cellM;
  }

  /** @param {Point[]} points */
  line(points) {
    pathThrough(points, this.#pathFor(points, this.paint.widthM));
  }

  /** @param {Point[]} points */
  polygon(points) {
    // Overlapping shapes of one path cancel unless they all wind the same way.
    const path = this.#pathFor(points, this.paint.widthM);
    pathThrough(isAnticlockwise(points) ? points : points.toReversed(), path).closePath();
  }

  /** @param {number} x @param {number} y @param {number} radiusM */
  disc(x, y, radiusM) {
    const path = this.#pathFor([[x, y]], radiusM);
    path.moveTo(x + radiusM, y);
    path.arc(x, y, radiusM, 0, TAU);
  }

  /** @param {Context} context @param {View} view */
  draw(context, view) {
    const { colour, widthM, minWidthPx = 0, detailM = Infinity } = this.paint;
    if (detailM * view.scale < 1) return;
    context.fillStyle = context.strokeStyle = colour;
    if (widthM) context.lineWidth = Math.max(widthM, minWidthPx / view.scale);
    for (const { path, box } of this.#batches.values()) {
      if (!overlap(box, view.box)) continue;
      if (widthM) context.stroke(path);
      else context.fill(path);
    }
  }

  /** @param {Point[]} points */
  #pathFor(points, marginM = 0) {
    const cell = points[0].map((metres) => Math.floor(metres / this.cellM)).join();
    let batch = this.#batches.get(cell);
    if (!batch) this.#batches.set(cell, (batch = { path: new Path2D(), box: emptyBox() }));
    enclose(batch.box, points, marginM);
    return batch.path;
  }
}

/** @param {Point[]} points */
function isAnticlockwise(points) {
  let doubledArea = 0;
  points.forEach(([x, y], index) => {
    const [nextX, nextY] = points[(index + 1) % points.length];
    doubledArea += (x - nextX) * (y + nextY);
  });
  return doubledArea > 0;
}
