import { clamp, indexReaching, lerp, turn } from "./maths.js";
/** @import { CarState, ChannelName, Race } from "./types.js" */
/** @import { Channels } from "./unpack.js" */

const COUNTED = new Set(["gear", "lap", "state", "watching"]); // nothing lies between their values

/** Every car's recorded channels, at any frame or any time between frames. */
export class Recording {
  /** @param {Race} race @param {Channels} channels */
  constructor(race, channels) {
    this.channels = channels;
    this.names = /** @type {ChannelName[]} */ (Object.keys(channels));
    this.rateHz = race.frame_rate_hz;
    this.frameCount = race.frame_count;
    this.durationS = (race.frame_count - 1) / race.frame_rate_hz;
  }

  /** @param {ChannelName} name @param {number} car @param {number} frame */
  value(name, car, frame) {
    const { steps, step } = this.channels[name];
    return steps[car * this.frameCount + clamp(frame, 0, this.frameCount - 1)] * step;
  }

  /** @param {ChannelName} name @param {number} car @param {number} timeS */
  at(name, car, timeS) {
    const frame = Math.floor(timeS * this.rateHz + 1e-6);
    const share = timeS * this.rateHz - frame;
    const from = this.value(name, car, frame);
    if (COUNTED.has(name)) return from;
    const to = this.value(name, car, frame + 1);
    if (name === "heading") return from + turn(from, to) * share;
    if (name !== "x" && name !== "y") return lerp(from, to, share);
    const [before, after] = [this.value(name, car, frame - 1), this.value(name, car, frame + 2)];
    return catmullRom(before, from, to, after, share);
  }

  /** @param {number} car @param {number} timeS */
  state(car, timeS) {
    const state = /** @type {CarState} */ ({});
    for (const name of this.names) state[name] = this.at(name, car, timeS);
    return state;
  }

  /** When a car had covered a distance. @param {number} car @param {number} distanceM */
  timeAt(car, distanceM) {
    const covered = (/** @type {number} */ frame) => this.value("distance", car, frame);
    return indexReaching(covered, this.frameCount - 1, distanceM) / this.rateHz;
  }

  /** The highest value of any car at any time. @param {ChannelName} name */
  peak(name) {
    const { steps, step } = this.channels[name];
    let highest = 0;
    for (let i = 0; i < steps.length; i++) highest = Math.max(highest, steps[i]);
    return highest * step;
  }
}

/** @type {(before: number, from: number, to: number, after: number, share: number) => number} */
function catmullRom(before, from, to, after, share) {
  const cubic = 3 * (from - to) + after - before;
  const square = 2 * before - 5 * from + 4 * to - after;
  return from + (share * (to - before + share * (square + share * cubic))) / 2;
}
