// The whole track with every car on it, above its height profile if it has hills.

import { drawCarMarker } from "./labels.js";
import { clamp, valueAt } from "./maths.js";
import { CHALK, INK, STOP } from "./style.js";
import { View, contextOf, fitCanvas, pathThrough, shotOfAll } from "./view.js";
/** @import { Course } from "./course.js" */
/** @import { Entrant, Moment, Point } from "./types.js" */

const MARGIN_PX = 10;
const PROFILE_PX = 26;
const HILLY_FROM_WIDTHS = 0.1;

export class Minimap {
  #laidOutFor = "";
  /** @type {{view: View, routes: Path2D[], profile: Path2D} | undefined} */
  #layout;

  /** @param {HTMLCanvasElement} canvas @param {Course} course @param {Entrant[]} entrants */
  constructor(canvas, course, entrants) {
    const heightsM = course.main.route.z_m;
    this.context = contextOf(canvas);
    this.course = course;
    this.entrants = entrants;
    this.lowestM = heightsM.reduce((a, b) => Math.min(a, b));
    this.riseM = heightsM.reduce((a, b) => Math.max(a, b)) - this.lowestM;
    this.hilly = this.riseM > HILLY_FROM_WIDTHS * course.track.width_m;
  }

  /** @param {Moment} moment */
  draw({ cars, chosen }) {
    const { context, course } = this;
    if (!context.canvas.clientWidth) return;
    const { view, routes, profile } = this.#laidOut();
    fitCanvas(context);
    context.clearRect(0, 0, view.width, view.height);
    context.lineJoin = "round";
    routes.forEach((route, index) => {
      context.strokeStyle = index ? "#ffffff40" : "#c9d0d9";
      context.lineWidth = index ? 1.5 : 3;
      context.stroke(route);
    });
    Object.assign(context, { strokeStyle: STOP, lineWidth: 2.5 });
    const startLine = [6, -6].map((px) => view.toScreen(...course.main.point(0, px / view.scale)));
    context.stroke(pathThrough(startLine));
    cars.forEach(({ x, y }, car) => {
      drawCarMarker(context, view.toScreen(x, y), 3.2, this.entrants[car], INK);
    });
    const { x, y, distance } = cars[chosen];
    drawCarMarker(context, view.toScreen(x, y), 5.5, this.entrants[chosen], CHALK);
    if (!this.hilly) return;
    context.fillStyle = "#ffffff26";
    context.fill(profile);
    const onProfile = this.#profilePoint(course.gateAt(distance));
    drawCarMarker(context, onProfile, 3.5, this.entrants[chosen], CHALK);
  }

  #laidOut() {
    const { canvas } = this.context;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (this.#layout && this.#laidOutFor === `${width} ${height}`) return this.#layout;
    const mapHeight = height - (this.hilly ? PROFILE_PX : 0);
    const shot = shotOfAll(this.course.box, width - 2 * MARGIN_PX, mapHeight - 2 * MARGIN_PX);
    const view = new View(canvas, shot, [width / 2, mapHeight / 2]);
    const routes = this.course.ribbons.map(({ route }) =>
      pathThrough(route.x_m.map((x, gate) => view.toScreen(x, route.y_m[gate]))),
    );
    const skyline = this.course.main.route.z_m.map((_, gate) => this.#profilePoint(gate));
    const profile = pathThrough([[0, height], ...skyline, [width, height]]);
    this.#laidOutFor = `${width} ${height}`;
    return (this.#layout = { view, routes, profile });
  }

  /** @param {number} u @returns {Point} */
  #profilePoint(u) {
    const { clientWidth: width, clientHeight: height } = this.context.canvas;
    const { main, track } = this.course;
    const climbed = (valueAt(main.route.z_m, u) - this.lowestM) / (this.riseM || 1);
    const along = clamp(valueAt(main.route.s_m, u) / track.length_m, 0, 1);
    return [along * width, height - 5 - climbed * (PROFILE_PX - 8)];
  }
}
