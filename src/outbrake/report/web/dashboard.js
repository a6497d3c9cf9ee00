// The chosen car's instruments and its rolling trace.

import { dressChip, find, findCanvas, setText } from "./dom.js";
import { clamp } from "./maths.js";
import { KPH_PER_MPS } from "./overlay.js";
import { CHALK, GO, PLAN, STOP } from "./style.js";
import { clock } from "./timing.js";
import { contextOf, fitCanvas, pathThrough } from "./view.js";
/** @import { Standing } from "./timing.js" */
/** @import { CarState, ChannelName, Moment, Point, Race } from "./types.js" */

const GRAVITY_MPS2 = 9.81;
const G_AT_RIM = 3;
const WHEEL_TURN_DEG = 240; // of the pictured steering wheel at full lock
const TRACE_S = 12;
const PEDAL_SHARE = 0.36; // of the trace's height

/** @type {Record<string, string>} */
const STATE_WORDS = { default: "Racing", overtake: "Overtaking", recover: "Recovering" };

export class Dashboard {
  /** @param {Race} race @param {{rpm: number, speed: number}} peaks Full scale of the gauges. */
  constructor(race, peaks) {
    this.race = race;
    this.peaks = peaks;
    this.trace = contextOf(findCanvas("#trace"));
  }

  /** @param {Moment} moment @param {Standing} standing */
  show(moment, standing) {
    const car = moment.cars[moment.chosen];
    const entrant = this.race.cars[moment.chosen];
    dressChip(find("#driver-chip"), entrant);
    const texts = {
      "driver-name": entrant.driver,
      "driver-place": `P${moment.places[moment.chosen]}`,
      "driver-lap": `Lap ${standing.lap} · ${clock(standing.lapClockS, 1)}`,
      "driver-state": this.#intent(car),
      ...readings(car),
    };
    for (const [id, text] of Object.entries(texts)) setText(find(`#${id}`), text);
    this.#moveGauges(car);
    this.#drawTrace(moment);
  }

  /** @param {CarState} car */
  #intent({ state, watching }) {
    const name = this.race.state_names[state] ?? "";
    const rival = this.race.cars[watching];
    const word = STATE_WORDS[name] ?? name.charAt(0).toUpperCase() + name.slice(1);
    return rival ? `${word} · watching ${rival.driver}` : word;
  }

  /** @param {CarState} car */
  #moveGauges(car) {
    const shares = {
      revs: car.rpm / (this.peaks.rpm || 1),
      throttle: car.throttle,
      brake: car.brake,
    };
    for (const [id, share] of Object.entries(shares)) {
      find(`#${id}`).style.setProperty("--share", clamp(share, 0, 1).toFixed(2));
    }
    find("#wheel").style.rotate = `${(-car.steer * WHEEL_TURN_DEG).toFixed(0)}deg`;
    const rim = Math.max(G_AT_RIM * GRAVITY_MPS2, Math.hypot(car.lateral_accel, car.long_accel));
    find("#g-ball").style.translate = [car.lateral_accel, car.long_accel]
      .map((accel) => `${((-50 * accel) / rim).toFixed(0)}%`)
      .join(" ");
  }

  /** @param {Moment} moment */
  #drawTrace({ history, timeS, chosen }) {
    const context = this.trace;
    const { clientWidth: width, clientHeight: height } = context.canvas;
    if (!width) return;
    fitCanvas(context);
    context.clearRect(0, 0, width, height);
    const [now, span] = [timeS * history.rateHz, TRACE_S * history.rateHz];
    /** @type {(name: ChannelName, full: number) => Point[]} */
    const curve = (name, full) =>
      Array.from({ length: span + 2 }, (_, i) => {
        const frame = Math.max(Math.ceil(now) - i, 0);
        const share = clamp(history.value(name, chosen, frame) / full, 0, 1);
        return [width * (1 - (now - frame) / span), height - share * (height - 1)];
      });
    for (const [name, colour] of /** @type {const} */ ([
      ["throttle", GO],
      ["brake", STOP],
    ])) {
      const points = curve(name, 1 / PEDAL_SHARE);
      context.fillStyle = `${colour}70`;
      context.fill(pathThrough([[width, height], ...points, [points[span + 1][0], height]]));
    }
    const fullSpeed = 1.05 * this.peaks.speed || 1;
    Object.assign(context, { strokeStyle: PLAN, lineWidth: 1 });
    if (this.race.cars[chosen].has_plan)
      context.stroke(pathThrough(curve("target_speed", fullSpeed)));
    Object.assign(context, { strokeStyle: CHALK, lineWidth: 1.75 });
    context.stroke(pathThrough(curve("speed", fullSpeed)));
  }
}

/** Text by element id. @param {CarState} car */
function readings(car) {
  return {
    speed: Math.abs(car.speed * KPH_PER_MPS).toFixed(0),
    gear: car.gear > 0 ? String(car.gear) : car.gear < 0 ? "R" : "N",
    rpm: `${Math.round(car.rpm / 50) * 50} rpm`,
    g: `${(Math.hypot(car.long_accel, car.lateral_accel) / GRAVITY_MPS2).toFixed(1)} g`,
    "tyre-temperature": `${car.tyre_temperature.toFixed(0)} °C`,
    "tyre-wear": `${(100 * car.tyre_wear).toFixed(0)}%`,
    fuel: `${car.fuel.toFixed(1)} kg`,
    damage: `${(100 * car.damage).toFixed(0)}%`,
  };
}
