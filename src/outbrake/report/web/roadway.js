// Paints a stretch of a route from wall to wall. Sizes are in the course's units.

import { clamp, lerp, valueAt } from "./maths.js";
import { SIDES } from "./ribbon.js";
import { Layer } from "./sheet.js";
import { CHALK, SHADOW, lightened } from "./style.js";
/** @import { Course } from "./course.js" */
/** @import { Offset, Ribbon, Span } from "./ribbon.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Point } from "./types.js" */
/** @typedef {{sheet: Sheet, course: Course, ribbon: Ribbon, span: Span}} Stretch */

export const LOOSE_FROM = 0.5; // a surface at least this loose takes no paint and raises dust

export const SYMBOL_ROAD_PX = 8; // a road that would look narrower is drawn as a symbol

const KERB_RED = "#d8322c";
const KERB_STRIPE = 1.6;
const MOWN_STRIPE = 9;
const EDGE_LINE_WIDTH = 0.22;
const WALL_WIDTH = 0.55;
const WALL_PANEL = 7;
const SHADES_PER_SLOPE = 70;
const MAX_SHADES = 9;
const OPACITY_PER_SHADE = 0.012;
const BANKED_FROM = 0.04; // rise per metre across
const BANKING_BANDS = 6;

/** @param {Stretch} stretch */
export function paintRoadway(stretch) {
  paintRoad(stretch);
  for (const side of SIDES) {
    paintRunoff(stretch, side);
    paintEdge(stretch, side);
    paintKerbs(stretch, side);
    paintWalls(stretch, side);
  }
  if (stretch.ribbon === stretch.course.main) {
    paintWornLine(stretch);
    paintBanking(stretch);
  }
  paintHillShade(stretch);
}

/** The road as a map shows it: a bold line, however far away. @param {Stretch} stretch */
export function paintRoadSymbol({ sheet, course, ribbon, span }) {
  const widthPx = ribbon.route.kind === "pit" ? SYMBOL_ROAD_PX / 3 : SYMBOL_ROAD_PX;
  const middle = (/** @type {number} */ u) => (ribbon.edge(1)(u) + ribbon.edge(-1)(u)) / 2;
  const thin = { widthM: course.unit / 10, minWidthPx: widthPx };
  const casing = sheet.pen({
    ...thin,
    layer: Layer.VERGE,
    colour: CHALK,
    minWidthPx: widthPx + 2.5,
  });
  for (const [run, surface] of ribbon.runs(span, (i) => ribbon.route.road[i], true)) {
    const { colour } = course.track.surfaces[surface];
    const points = ribbon.trace(run, middle);
    casing.line(points);
    sheet.pen({ ...thin, layer: Layer.ROAD, colour }).line(points);
  }
}

/** @param {Stretch} stretch */
function paintRoad({ sheet, course, ribbon, span }) {
  for (const [run, surface] of ribbon.runs(span, (i) => ribbon.route.road[i], true)) {
    const { colour } = course.track.surfaces[surface];
    const outline = ribbon.strip(run, ribbon.edge(1), ribbon.edge(-1));
    sheet.pen({ layer: Layer.ROAD, colour }).polygon(outline);
  }
}

/** @param {Stretch} stretch @param {number} side */
function paintRunoff({ sheet, course, ribbon, span }, side) {
  const { runoff } = ribbon.side(side);
  const [inner, outer] = [ribbon.edge(side, -course.unit / 2), ribbon.wall(side)];
  for (const [run, surface] of ribbon.runs(span, (i) => runoff[i], true)) {
    const { colour, loose } = course.track.surfaces[surface];
    const shown = loose < LOOSE_FROM ? lightened(colour, 0.12) : colour; // tells it from the road
    sheet.pen({ layer: Layer.RUNOFF, colour: shown }).polygon(ribbon.strip(run, inner, outer));
  }
  const mown = sheet.pen({ layer: Layer.MOWING, colour: "#ffffff0d", detailM: course.unit });
  for (const [run, surface] of ribbon.runs(span, (i) => runoff[i])) {
    if (course.track.surfaces[surface].name !== "grass") continue;
    for (const stripe of ribbon.stripes(run, MOWN_STRIPE * course.unit)) {
      mown.polygon(ribbon.strip(stripe, inner, outer));
    }
  }
}

/** A white line on a sealed road, and a scuffed verge beside any. @type {typeof paintRunoff} */
function paintEdge({ sheet, course, ribbon, span }, side) {
  const { unit } = course;
  const widthM = EDGE_LINE_WIDTH * unit;
  const line = sheet.pen({ layer: Layer.PAINT, colour: CHALK, widthM, minWidthPx: 0.5 });
  for (const [run, surface] of ribbon.runs(span, (i) => ribbon.route.road[i])) {
    const { colour, loose } = course.track.surfaces[surface];
    if (loose < LOOSE_FROM) line.line(ribbon.trace(run, ribbon.edge(side, -widthM / 2)));
    const verge = { layer: Layer.VERGE, colour: `${colour}55`, widthM: 1.4 * unit, detailM: unit };
    sheet.pen(verge).line(ribbon.trace(run, ribbon.edge(side)));
  }
}

/** @param {Stretch} stretch @param {number} side */
function paintKerbs({ sheet, course, ribbon, span }, side) {
  const red = sheet.pen({ layer: Layer.KERB, colour: KERB_RED });
  const white = sheet.pen({ layer: Layer.PAINT, colour: CHALK, detailM: course.unit });
  for (const [run, widthM] of ribbon.runs(span, (i) => ribbon.side(side).kerb_m[i])) {
    if (!widthM) continue;
    const [inner, outer] = [ribbon.edge(side), ribbon.edge(side, widthM)];
    red.polygon(ribbon.strip(run, inner, outer));
    for (const stripe of ribbon.stripes(run, KERB_STRIPE * course.unit)) {
      white.polygon(ribbon.strip(stripe, inner, outer));
    }
  }
}

/** @param {Stretch} stretch @param {number} side */
function paintWalls({ sheet, course, ribbon, span }, side) {
  const widthM = WALL_WIDTH * course.unit;
  const detailM = widthM;
  const shadow = sheet.pen({ layer: Layer.SHADOW, colour: "#0000004d", widthM, detailM });
  const wall = sheet.pen({ layer: Layer.STRUCTURE, colour: "#cfd5dc", widthM, minWidthPx: 0.4 });
  const panel = sheet.pen({ layer: Layer.TRIM, colour: "#3f6fb5", widthM, detailM });
  const offset = ribbon.wall(side, widthM / 2);
  for (const [run, walled] of ribbon.runs(span, (i) => ribbon.side(side).walled[i])) {
    if (!walled) continue;
    const points = ribbon.trace(run, offset);
    shadow.line(shadowOf(points, widthM));
    wall.line(points);
    for (const stripe of ribbon.stripes(run, WALL_PANEL * course.unit)) {
      panel.line(ribbon.trace(stripe, offset));
    }
  }
}

/** Rubber on asphalt and ruts in gravel, where the cars run. @param {Stretch} stretch */
function paintWornLine({ sheet, course, ribbon, span }) {
  const { unit } = course;
  const worn = { layer: Layer.RUBBER, colour: "#00000014", detailM: unit / 2 };
  const stationOf = (/** @type {number} */ u) =>
    u === ribbon.count && course.track.closed
      ? course.line.x_m.length
      : course.stationAt(ribbon.route.s_m[u]);
  for (const [run] of ribbon.runs(span, () => 0)) {
    const [from, to] = run.map(stationOf);
    sheet.pen({ ...worn, widthM: 2.4 * unit }).line(course.lineBetween(from, to));
    for (const side of SIDES) {
      const rut = course.lineBetween(from, to, side * 0.7 * unit);
      sheet.pen({ ...worn, widthM: 0.55 * unit }).line(rut);
    }
  }
}

/** Bands that lighten towards the high side of a banked road. @param {Stretch} stretch */
function paintBanking({ sheet, ribbon, span }) {
  const { slope_x, slope_y, across_x, across_y } = ribbon.route;
  const bandsAt = (/** @type {number} */ i) => {
    const rise = slope_x[i] * across_x[i] + slope_y[i] * across_y[i];
    return clamp(Math.trunc(rise / BANKED_FROM), -BANKING_BANDS, BANKING_BANDS) || 0;
  };
  for (const [run, steepness] of ribbon.runs(span, bandsAt)) {
    if (!steepness) continue;
    const [low, high] = [-1, 1].map((way) => ribbon.edge(way * Math.sign(steepness)));
    /** @type {(band: number) => Offset} */
    const border = (band) => (u) => lerp(low(u), high(u), band / BANKING_BANDS);
    for (let band = 1; band < BANKING_BANDS; band++) {
      const colour = `rgb(255 255 255 / ${0.005 * band * Math.abs(steepness)})`;
      const outline = ribbon.strip(run, border(band), border(band + 1));
      sheet.pen({ layer: Layer.RUBBER, colour }).polygon(outline);
    }
  }
}

/** Lightens slopes that face the sun and darkens the others. @param {Stretch} stretch */
function paintHillShade({ sheet, ribbon, span }) {
  const { slope_x, slope_y } = ribbon.route;
  const shadesAt = (/** @type {number} */ i) => {
    const away = valueAt(slope_x, i + 0.5) * SHADOW.x + valueAt(slope_y, i + 0.5) * SHADOW.y;
    return clamp(Math.round(away * SHADES_PER_SLOPE), -MAX_SHADES, MAX_SHADES) || 0;
  };
  for (const [run, shades] of ribbon.runs(span, shadesAt)) {
    if (!shades) continue;
    const opacity = Math.abs(shades) * OPACITY_PER_SHADE;
    const colour = shades > 0 ? `rgb(255 250 225 / ${opacity / 2})` : `rgb(0 5 25 / ${opacity})`;
    const outline = ribbon.strip(run, ribbon.wall(1), ribbon.wall(-1));
    sheet.pen({ layer: Layer.RELIEF, colour }).polygon(outline);
  }
}

/** @param {Point[]} points @param {number} heightM @returns {Point[]} */
export function shadowOf(points, heightM) {
  return points.map(([x, y]) => [x + SHADOW.x * heightM, y + SHADOW.y * heightM]);
}
