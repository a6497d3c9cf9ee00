// What the chosen driver sees and plans, drawn from its recorded intentions.

import { TAU, lerp, smoothstep, wrap } from "./maths.js";
import { Sheet } from "./sheet.js";
import { ACCENT, GO, PLAN, STOP } from "./style.js";
import { pathThrough } from "./view.js";
/** @import { Course } from "./course.js" */
/** @import { Tags } from "./labels.js" */
/** @import { CarState, Context, Entrant, Moment } from "./types.js" */
/** @import { View } from "./view.js" */

export const KPH_PER_MPS = 3.6;

const BRAKING_FROM_SHARE = 0.25; // of the line's hardest slowing
const LIFTING_FROM_SHARE = 0.02;
const STATIONS_PER_PIECE = 25;
const PATH_AHEAD_S = 1.4;
const PATH_POINTS = 24;
const NEARBY_CAR_LENGTHS = 5;
const WATCHED = "#ff9d3c";

export class Overlay {
  /** @param {Course} course @param {Entrant} size */
  constructor(course, size) {
    this.course = course;
    this.size = size;
    this.line = colouredLine(course, 0.13 * size.width_m);
  }

  /** @param {Context} context In metres. @param {View} view */
  drawLine(context, view) {
    this.line.draw(context, view);
  }

  /** Under the cars. @param {Context} context In metres. @param {View} view @param {Moment} moment */
  draw(context, view, { cars, chosen }) {
    const car = cars[chosen];
    context.save();
    this.#drawPlan(context, view, car);
    cars.forEach((rival, index) => {
      const watched = index === car.watching;
      const nearM = NEARBY_CAR_LENGTHS * this.size.length_m;
      const near = Math.abs(this.course.apart(car.distance, rival.distance)) < nearM;
      if (index !== chosen && (near || watched))
        this.#drawRival(context, view, car, rival, watched);
    });
    context.restore();
  }

  /** @param {Tags} tags @param {View} view @param {CarState} car */
  label(tags, view, car) {
    const [x, y] = view.toScreen(...this.lookAheadPoint(car));
    const text = `target ${Math.round(car.target_speed * KPH_PER_MPS)} km/h`;
    tags.add([x, y + 22], text, { stripe: PLAN, ink: PLAN });
  }

  /** @param {CarState} car */
  lookAheadPoint(car) {
    const { course } = this;
    const station = course.stationAt(car.distance) + car.look_ahead / course.line.step_m;
    return course.linePoint(station, car.shift);
  }

  /** From the car, joining the shifted line at the look-ahead point. @param {CarState} car */
  pathAhead(car) {
    const { course } = this;
    const station = course.stationAt(car.distance);
    const [[x, y], [leftX, leftY]] = [0, 1].map((leftM) => course.linePoint(station, leftM));
    const besideM = (car.x - x) * (leftX - x) + (car.y - y) * (leftY - y);
    const joinM = Math.max(car.look_ahead, this.size.length_m / 2);
    const reachM = Math.max(joinM, PATH_AHEAD_S * car.speed);
    return Array.from({ length: PATH_POINTS + 1 }, (_, i) => {
      const aheadM = (reachM * i) / PATH_POINTS;
      const leftM = lerp(besideM, car.shift, smoothstep(aheadM / joinM));
      return course.linePoint(station + aheadM / course.line.step_m, leftM);
    });
  }

  /** @param {Context} context @param {View} view @param {CarState} car */
  #drawPlan(context, view, car) {
    const points = this.pathAhead(car);
    const fading = context.createLinearGradient(...points[0], ...points[PATH_POINTS]);
    fading.addColorStop(0, `${PLAN}80`);
    fading.addColorStop(1, `${PLAN}00`);
    Object.assign(context, { strokeStyle: fading, lineJoin: "round" });
    context.lineWidth = 0.9 * this.size.width_m;
    context.stroke(pathThrough(points));
    const [x, y] = this.lookAheadPoint(car);
    Object.assign(context, { strokeStyle: PLAN, fillStyle: "#ffffff", lineWidth: 2 / view.scale });
    for (const radiusPx of [7.5, 2.5]) {
      context.beginPath();
      context.arc(x, y, radiusPx / view.scale, 0, TAU);
      context.stroke();
    }
    context.fill();
  }

  /**
   * Corner brackets round a rival, and a sight line to the one that is being watched.
   * @param {Context} context @param {View} view @param {CarState} car @param {CarState} rival
   * @param {boolean} watched
   */
  #drawRival(context, view, car, rival, watched) {
    context.save();
    context.strokeStyle = watched ? WATCHED : "#ffffff80";
    context.lineWidth = (watched ? 2 : 1.25) / view.scale;
    if (watched) {
      context.setLineDash([4 / view.scale, 4 / view.scale]);
      context.stroke(pathThrough([car, rival].map(({ x, y }) => [x, y])));
      context.setLineDash([]);
    }
    context.translate(rival.x, rival.y);
    context.rotate(rival.heading);
    const arm = 0.35 * this.size.width_m;
    context.beginPath();
    for (const end of [1, -1]) {
      for (const side of [1, -1]) {
        const [x, y] = [end * (this.size.length_m / 2 + arm), side * (this.size.width_m / 2 + arm)];
        context.moveTo(x - end * arm, y);
        context.lineTo(x, y);
        context.lineTo(x, y - side * arm);
      }
    }
    context.stroke();
    context.restore();
  }
}

/** Red where the line brakes, amber where it lifts, else green. @param {Course} course */
function colouredLine(course, widthM = 1) {
  const speeds = course.line.speed_mps;
  const count = course.track.closed ? speeds.length : speeds.length - 1;
  const slowing = speeds
    .slice(0, count)
    .map((speed, i) => speed ** 2 - speeds[wrap(i + 1, speeds.length)] ** 2);
  // The floor keeps rounding from colouring a line that never slows.
  const hardest = slowing.reduce((a, b) => Math.max(a, b), 10 * course.line.step_m);
  const colours = slowing.map((loss) =>
    loss > BRAKING_FROM_SHARE * hardest ? STOP : loss > LIFTING_FROM_SHARE * hardest ? ACCENT : GO,
  );
  const sheet = new Sheet(course.unit);
  for (let first = 0, end = 1; end <= count; end++) {
    if (colours[end] === colours[first] && end - first < STATIONS_PER_PIECE) continue;
    const pen = sheet.pen({ layer: 0, colour: `${colours[first]}d0`, widthM, minWidthPx: 2 });
    pen.line(course.lineBetween(first, end));
    first = end;
  }
  return sheet;
}
