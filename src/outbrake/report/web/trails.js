// Skid marks, smoke and dust. They are drawn from the past alone, so scrubbing shows the same.

import { AXLE } from "./cars.js";
import { TAU, beside, clamp, scatter } from "./maths.js";
import { LOOSE_FROM } from "./roadway.js";
import { lightened } from "./style.js";
/** @import { Course } from "./course.js" */
/** @import { Context, Entrant, History, Moment, Pose } from "./types.js" */
/** @import { View } from "./view.js" */

const MARKS_FROM_SLIP = 1.15;
const SMOKE_FROM_SLIP = 1.8;
const MARKS_LAST_S = 12;
const PUFFS_LAST_S = 1.3;
const DUST_FROM_LENGTHS_PER_S = 1.5;
const SMOKE = "#e6e9ed";

/** @type {(history: History, car: number, frame: number) => Pose} */
const poseAt = (history, car, frame) => ({
  x: history.value("x", car, frame),
  y: history.value("y", car, frame),
  heading: history.value("heading", car, frame),
});

/** @param {Context} context @param {View} view @param {Moment} moment @param {Entrant} size */
export function drawSkidMarks(context, view, { cars, history, timeS }, size) {
  const now = Math.floor(timeS * history.rateHz);
  const lasting = MARKS_LAST_S * history.rateHz;
  context.save();
  context.strokeStyle = "#08090b";
  context.lineWidth = 0.15 * size.width_m;
  cars.forEach((present, car) => {
    for (let frame = Math.max(now - lasting, 0); frame <= now; frame++) {
      const slip = history.value("slip", car, frame);
      if (slip < MARKS_FROM_SLIP) continue;
      const from = poseAt(history, car, frame);
      if (!view.sees(from, 3 * size.length_m)) continue;
      const to = frame === now ? present : poseAt(history, car, frame + 1);
      context.globalAlpha = 0.45 * clamp(slip - 1, 0, 1) * (1 - (now - frame) / lasting);
      context.beginPath();
      for (const side of [0.42, -0.42]) {
        context.moveTo(...beside(from, -AXLE * size.length_m, side * size.width_m));
        context.lineTo(...beside(to, -AXLE * size.length_m, side * size.width_m));
      }
      context.stroke();
    }
  });
  context.restore();
}

/** @type {(context: Context, view: View, moment: Moment, size: Entrant, course: Course) => void} */
export function drawPuffs(context, view, { cars, history, timeS }, size, course) {
  const now = timeS * history.rateHz;
  const lasting = PUFFS_LAST_S * history.rateHz;
  context.save();
  for (let car = 0; car < cars.length; car++) {
    for (let frame = Math.max(Math.ceil(now - lasting), 0); frame <= now; frame++) {
      const pose = poseAt(history, car, frame);
      if (!view.sees(pose, size.length_m)) continue;
      const ground = course.surfaceUnder(history.value("distance", car, frame), pose.x, pose.y);
      const lengthsPerS = Math.abs(history.value("speed", car, frame)) / size.length_m;
      const dusty = ground.loose >= LOOSE_FROM && lengthsPerS > DUST_FROM_LENGTHS_PER_S;
      if (!dusty && history.value("slip", car, frame) < SMOKE_FROM_SLIP) continue;
      const age = (now - frame) / lasting;
      context.fillStyle = dusty ? lightened(ground.colour, 0.45) : SMOKE;
      context.globalAlpha = 0.2 * (1 - age) ** 2;
      drawPuff(context, pose, size, age, frame * cars.length + car);
    }
  }
  context.restore();
}

/** @type {(context: Context, pose: Pose, size: Entrant, age: number, key: number) => void} */
function drawPuff(context, pose, { length_m, width_m }, age, key) {
  for (const side of [1, -1]) {
    const [back, out] = [scatter(4 * key + side), scatter(4 * key + side + 1)];
    const [x, y] = beside(pose, -(AXLE + back / 2) * length_m, side * (0.35 + out * age) * width_m);
    context.beginPath();
    context.arc(x, y, (0.25 + Math.sqrt(age) * (0.5 + out / 2)) * width_m, 0, TAU);
    context.fill();
  }
}
