// Geometry along one route. `u` is a fractional gate index, and a side is 1 (left) or -1 (right).

import { clamp, indexReaching, valueAt } from "./maths.js";
/** @import { Point, Pose, Route } from "./types.js" */
/** @typedef {(u: number) => number} Offset Metres to the left of the centre line. */
/** @typedef {[number, number]} Span From one `u` to another. */

export const SIDES = [1, -1];
const SECTORS_PER_PIECE = 24; // long shapes are cut up so that most can be skipped as out of view

export class Ribbon {
  /** @param {Route} route */
  constructor(route) {
    const { x_m: xs, y_m: ys } = route;
    this.route = route;
    this.count = route.road.length;
    let soFarM = 0;
    this.travelledM = xs.map(
      (x, i) => i && (soFarM += Math.hypot(x - xs[i - 1], ys[i] - ys[i - 1])),
    );
    this.lengthM = soFarM;
  }

  /** @param {number} side */
  side(side) {
    return side > 0 ? this.route.left : this.route.right;
  }

  /** The `u` at a distance from the route's first gate. @param {number} metres */
  after(metres) {
    return indexReaching((gate) => this.travelledM[gate], this.count, metres);
  }

  /** @param {number} u */
  sectorAt(u) {
    return clamp(Math.floor(u), 0, this.count - 1);
  }

  /** @param {number} side @returns {Offset} */
  edge(side, outwardsM = 0) {
    return (u) => side * (valueAt(this.side(side).edge_m, u) + outwardsM);
  }

  /** @param {number} side @returns {Offset} */
  wall(side, outwardsM = 0) {
    return (u) => side * (valueAt(this.side(side).wall_m, u) + outwardsM);
  }

  /** @param {number} u @param {number} offsetM @returns {Point} */
  point(u, offsetM) {
    const { x_m, y_m, across_x, across_y } = this.route;
    return [
      valueAt(x_m, u) + valueAt(across_x, u) * offsetM,
      valueAt(y_m, u) + valueAt(across_y, u) * offsetM,
    ];
  }

  /** @param {number} u @param {number} offsetM @returns {Pose} */
  pose(u, offsetM) {
    const [x, y] = this.point(u, offsetM);
    const { across_x, across_y } = this.route;
    return { x, y, heading: Math.atan2(-valueAt(across_x, u), valueAt(across_y, u)) };
  }

  /** @param {number} u @param {number} x @param {number} y */
  offsetOf(u, x, y) {
    const { x_m, y_m, across_x, across_y } = this.route;
    return (
      (x - valueAt(x_m, u)) * valueAt(across_x, u) + (y - valueAt(y_m, u)) * valueAt(across_y, u)
    );
  }

  /** @param {Span} span @param {Offset} offset */
  trace([from, to], offset) {
    const points = [this.point(from, offset(from))];
    for (let u = Math.floor(from) + 1; u < to; u++) points.push(this.point(u, offset(u)));
    points.push(this.point(to, offset(to)));
    return points;
  }

  /** The outline between two offsets. @param {Span} span @param {Offset} one @param {Offset} other */
  strip(span, one, other) {
    return [...this.trace(span, one), ...this.trace(span, other).reverse()];
  }

  /**
   * Stretches of whole sectors over which `keyOf` is the same. The pieces of one stretch share a
   * sector if `overlapping`, which hides the seam between opaque fills.
   * @param {Span} span @param {(sector: number) => number} keyOf
   * @returns {Generator<[Span, number]>}
   */
  *runs([from, to], keyOf, overlapping = false) {
    for (let first = from; first < to;) {
      const key = keyOf(first);
      let end = first + 1;
      while (end < to && end - first < SECTORS_PER_PIECE && keyOf(end) === key) end++;
      const goesOn = overlapping && end < to && keyOf(end) === key;
      yield [[first, goesOn ? end + 1 : end], key];
      first = end;
    }
  }

  /** Every other stretch of a length. @param {Span} span @returns {Generator<Span>} */
  *stripes([from, to], lengthM = 1) {
    const [startM, endM] = [valueAt(this.travelledM, from), valueAt(this.travelledM, to)];
    const periodM = 2 * lengthM;
    for (let atM = Math.floor(startM / periodM) * periodM; atM < endM; atM += periodM) {
      const [nearM, farM] = [Math.max(atM, startM), Math.min(atM + lengthM, endM)];
      if (farM > nearM) yield [this.after(nearM), this.after(farM)];
    }
  }
}
