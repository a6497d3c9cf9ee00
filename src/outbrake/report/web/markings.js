// What is painted on the road or stands on it: start and finish, grid, pit boxes and obstacles.

import { beside, lerp } from "./maths.js";
import { Layer } from "./sheet.js";
import { ACCENT, CHALK, INK, SHADOW } from "./style.js";
/** @import { Course } from "./course.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Entrant, Point, Pose } from "./types.js" */

const CHEQUER_UNITS = 0.7;
const CHEQUER_ROWS = 3;

/** @param {Sheet} sheet @param {Course} course @param {Pose[]} grid @param {Entrant} car */
export function paintMarkings(sheet, course, grid, car) {
  paintChequers(sheet, course, 0);
  if (!course.track.closed) paintChequers(sheet, course, course.main.count);
  const widthM = 0.08 * car.width_m;
  const lines = { layer: Layer.PAINT, widthM, detailM: 4 * widthM };
  const [nose, flank] = [0.58 * car.length_m, 0.68 * car.width_m];
  for (const slot of grid) {
    sheet.pen({ ...lines, colour: CHALK }).line(bracket(slot, nose, nose / 2, flank));
  }
  for (const box of course.track.pit_boxes) {
    sheet.pen({ ...lines, colour: ACCENT }).polygon(bracket(box, nose, -nose, flank));
  }
  for (const obstacle of course.track.obstacles) paintObstacle(sheet, ...obstacle);
}

/** @type {(pose: Pose, front: number, back: number, flank: number) => Point[]} */
const bracket = (pose, front, back, flank) => [
  beside(pose, back, flank),
  beside(pose, front, flank),
  beside(pose, front, -flank),
  beside(pose, back, -flank),
];

/** @param {Sheet} sheet @param {Course} course @param {number} gate */
function paintChequers(sheet, { main, unit }, gate) {
  const [left, right] = [main.edge(1)(gate), main.edge(-1)(gate)];
  const columns = Math.max(Math.round((left - right) / (CHEQUER_UNITS * unit)), 2);
  const half = (left - right) / columns / 2;
  for (let column = 0; column < columns; column++) {
    const pose = main.pose(gate, lerp(right, left, (column + 0.5) / columns));
    for (let row = 0; row < CHEQUER_ROWS; row++) {
      const back = (2 * row - CHEQUER_ROWS) * half;
      const pen = sheet.pen({ layer: Layer.PAINT, colour: (row + column) % 2 ? INK : CHALK });
      pen.polygon(bracket(pose, back + 2 * half, back, half));
    }
  }
}

/** A stack of painted tyres. @type {(sheet: Sheet, x: number, y: number, radius: number) => void} */
function paintObstacle(sheet, x, y, radius) {
  const shadow = sheet.pen({ layer: Layer.SHADOW, colour: "#00000059" });
  shadow.disc(x + (SHADOW.x * radius) / 2, y + (SHADOW.y * radius) / 2, radius);
  sheet.pen({ layer: Layer.STRUCTURE, colour: "#f2701d" }).disc(x, y, radius);
  sheet.pen({ layer: Layer.TRIM, colour: CHALK }).disc(x, y, 0.68 * radius);
  sheet.pen({ layer: Layer.TOP, colour: INK }).disc(x, y, 0.42 * radius);
}
