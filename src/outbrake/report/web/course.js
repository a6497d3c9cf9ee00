// The track and its racing line, looked up by a car's race distance.

import { clamp, emptyBox, enclose, indexReaching, lerp, wrap } from "./maths.js";
import { Ribbon, SIDES } from "./ribbon.js";
/** @import { Span } from "./ribbon.js" */
/** @import { Line, Point, Track } from "./types.js" */

const APRON_SHOWN_WIDTHS = 20;
const FULL_SIZE_WIDTH_M = 12;
const FULL_SIZE_CAR_LENGTH_M = 4.6;

export class Course {
  /** @param {Track} track @param {Line} line @param {number} carLengthM */
  constructor(track, line, carLengthM) {
    this.track = track;
    this.line = line;
    this.ribbons = track.routes.map((route) => new Ribbon(route));
    this.main = this.ribbons[0];
    /** What stands for a metre in paint and scenery, so that a model track is dressed to scale. */
    this.unit = clamp(
      carLengthM / FULL_SIZE_CAR_LENGTH_M,
      track.width_m / FULL_SIZE_WIDTH_M / 1.5,
      (track.width_m / FULL_SIZE_WIDTH_M) * 2,
    );
    this.box = this.#boxOfInterest();
  }

  /** Every route, but of a stage's long aprons only the part where cars start and stop. */
  #boxOfInterest() {
    const box = emptyBox();
    const reachM = APRON_SHOWN_WIDTHS * this.track.width_m;
    for (const ribbon of this.ribbons) {
      const { kind, s_m } = ribbon.route;
      /** @type {Span} */
      const span = [0, ribbon.count];
      if (kind === "apron" && s_m[0] < 0) span[0] = ribbon.after(ribbon.lengthM - reachM);
      else if (kind === "apron") span[1] = ribbon.after(reachM);
      for (const side of SIDES) enclose(box, ribbon.trace(span, ribbon.wall(side)));
    }
    return box;
  }

  /** @param {number} distanceM */
  withinLap(distanceM) {
    return this.track.closed ? wrap(distanceM, this.track.length_m) : distanceM;
  }

  /** The shortest signed way along the track. @param {number} fromM @param {number} toM */
  apart(fromM, toM) {
    const halfLapM = this.track.length_m / 2;
    return this.withinLap(toM - fromM + halfLapM) - halfLapM;
  }

  /** The main route's `u` at a race distance. @param {number} distanceM */
  gateAt(distanceM) {
    const { route, count } = this.main;
    return indexReaching((gate) => route.s_m[gate], count, this.withinLap(distanceM));
  }

  /**
   * Whole sectors round a distance: two spans where they lie across the start line.
   * @param {number} distanceM @param {number} reachM @returns {Span[]}
   */
  spansAround(distanceM, reachM) {
    const from = Math.floor(this.gateAt(distanceM - reachM));
    const to = Math.ceil(this.gateAt(distanceM + reachM));
    if (from < to) return [[from, to]];
    return [
      [from, this.main.count],
      [0, to],
    ];
  }

  /** @param {number} distanceM @param {number} x @param {number} y */
  surfaceUnder(distanceM, x, y) {
    const { main } = this;
    const u = this.gateAt(distanceM);
    const [sector, offsetM] = [main.sectorAt(u), main.offsetOf(u, x, y)];
    const side = offsetM > 0 ? 1 : -1;
    const { kerb_m, runoff } = main.side(side);
    const pastKerb = side * (offsetM - main.edge(side, kerb_m[sector])(u)) > 0;
    const withinWall = side * (offsetM - main.wall(side)(u)) < 0;
    return this.track.surfaces[pastKerb && withinWall ? runoff[sector] : main.route.road[sector]];
  }

  /** The racing line's fractional station at a race distance. @param {number} distanceM */
  stationAt(distanceM) {
    const { track_s_m: stationsM, step_m: stepM } = this.line;
    const { closed, length_m: lengthM } = this.track;
    const last = closed ? stationsM.length : stationsM.length - 1;
    if (!closed && distanceM < 0) return distanceM / stepM;
    if (!closed && distanceM > lengthM) return last + (distanceM - lengthM) / stepM;
    const along = (/** @type {number} */ i) => (i === 0 ? 0 : (stationsM[i] ?? lengthM));
    return indexReaching(along, last, this.withinLap(distanceM));
  }

  /**
   * A point beside the racing line, which runs straight on past the ends of a stage.
   * @param {number} station @returns {Point}
   */
  linePoint(station, leftM = 0) {
    const { x_m: xs, y_m: ys } = this.line;
    const whole = this.track.closed
      ? Math.floor(station)
      : clamp(Math.floor(station), 0, xs.length - 2);
    const [from, to] = [wrap(whole, xs.length), wrap(whole + 1, xs.length)];
    const [aheadX, aheadY] = [xs[to] - xs[from], ys[to] - ys[from]];
    const sideways = leftM / Math.hypot(aheadX, aheadY);
    return [
      lerp(xs[from], xs[to], station - whole) - aheadY * sideways,
      lerp(ys[from], ys[to], station - whole) + aheadX * sideways,
    ];
  }

  /** @param {number} from @param {number} to Stations. */
  lineBetween(from, to, leftM = 0) {
    const points = [this.linePoint(from, leftM)];
    for (let station = Math.floor(from) + 1; station < to; station++) {
      points.push(this.linePoint(station, leftM));
    }
    return [...points, this.linePoint(to, leftM)];
  }
}
