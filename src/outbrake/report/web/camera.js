// Chooses what the main picture looks at, and glides from one shot to the next.

import { clamp, lerp, smoothstep, turn } from "./maths.js";
import { View, shotOfAll } from "./view.js";
/** @import { Course } from "./course.js" */
/** @import { CarState, Point } from "./types.js" */
/** @import { Shot } from "./view.js" */
/** @typedef {"follow" | "chase" | "overview"} CameraMode */

/** @type {CameraMode[]} */
export const CAMERA_MODES = ["follow", "chase", "overview"];

const CAR_LENGTHS_ACROSS = 17; // of the stage, taking the mean of its width and height
const MIN_CAR_PX = 32;
const MAX_CAR_PX = 400;
const MAX_LEAD = 0.2; // the camera looks ahead of the car by up to this share of the stage
const FULL_LEAD_LENGTHS_PER_S = 10;
const OVERVIEW_FILL = 0.92;
const GLIDE_MS = 550;

export class Camera {
  /** @type {CameraMode} */
  mode = "follow";
  #zoom = 1;
  /** @type {Point} */
  #panM = [0, 0];
  /** @type {Shot | undefined} */
  #shot;
  /** @type {{from: Shot, startMs: number} | undefined} */
  #glide;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} stage The part of the canvas that no panel covers.
   * @param {Course} course @param {number} carLengthM
   */
  constructor(canvas, stage, course, carLengthM) {
    this.canvas = canvas;
    this.stage = stage;
    this.course = course;
    this.carLengthM = carLengthM;
  }

  get gliding() {
    return this.#glide !== undefined;
  }

  /** Starts a new shot, without the zoom and pan of the last. @param {CameraMode} mode */
  cut(mode) {
    this.mode = mode;
    this.#zoom = 1;
    this.recentre();
  }

  recentre() {
    this.#panM = [0, 0];
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (this.#shot && !calm) this.#glide = { from: this.#shot, startMs: performance.now() };
  }

  /** Drags the world by CSS pixels. @param {number} right @param {number} down */
  pan(right, down) {
    if (!this.#shot) return;
    const { angle, scale } = this.#shot;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    this.#panM[0] -= (right * cos + down * sin) / scale;
    this.#panM[1] -= (right * sin - down * cos) / scale;
  }

  /** @param {number} factor @param {Point} [about] A screen point that the overview holds still. */
  zoom(factor, about) {
    if (!this.#shot) return;
    const { scale } = this.#shot;
    const widest = Math.min(this.#overview().scale / 2, scale);
    const closest = Math.max(MAX_CAR_PX / this.carLengthM, scale);
    const allowed = clamp(scale * factor, widest, closest) / scale;
    this.#zoom *= allowed;
    this.#shot = { ...this.#shot, scale: scale * allowed };
    if (!about || this.mode !== "overview") return;
    const [x, y] = this.#anchor();
    this.pan((about[0] - x) * (1 - allowed), (about[1] - y) * (1 - allowed));
  }

  /** @param {CarState} car @param {number} bearing Its direction of travel, steadied. */
  view(car, bearing) {
    const base = this.mode === "overview" ? this.#overview() : this.#following(car, bearing);
    const [x, y] = [base.x + this.#panM[0], base.y + this.#panM[1]];
    this.#shot = this.#glidingTo({ x, y, scale: base.scale * this.#zoom, angle: base.angle });
    return new View(this.canvas, this.#shot, this.#anchor());
  }

  /** @returns {Point} */
  #anchor() {
    const { left, top, width, height } = this.stage.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
  }

  #overview() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    return shotOfAll(this.course.box, OVERVIEW_FILL * width, OVERVIEW_FILL * height);
  }

  /** @param {CarState} car @param {number} bearing @returns {Shot} */
  #following(car, bearing) {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const carPx = Math.max((width + height) / 2 / CAR_LENGTHS_ACROSS, MIN_CAR_PX);
    const scale = carPx / this.carLengthM;
    const pace = clamp(car.speed / this.carLengthM / FULL_LEAD_LENGTHS_PER_S, 0, 1);
    const lead = (MAX_LEAD * pace) / (scale * this.#zoom);
    const chasing = this.mode === "chase";
    return {
      x: car.x + lead * (chasing ? height : width) * Math.cos(bearing),
      y: car.y + lead * height * Math.sin(bearing),
      scale,
      angle: chasing ? bearing - Math.PI / 2 : 0,
    };
  }

  /** @param {Shot} to @returns {Shot} */
  #glidingTo(to) {
    if (!this.#glide) return to;
    const { from, startMs } = this.#glide;
    const share = smoothstep((performance.now() - startMs) / GLIDE_MS);
    if (share === 1) this.#glide = undefined;
    return {
      x: lerp(from.x, to.x, share),
      y: lerp(from.y, to.y, share),
      scale: 1 / lerp(1 / from.scale, 1 / to.scale, share), // keeps the subject in view throughout
      angle: to.angle - turn(from.angle, to.angle) * (1 - share),
    };
  }
}
