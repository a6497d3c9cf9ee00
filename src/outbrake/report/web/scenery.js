// Garages, grandstands and woods. They stand outside the walls and are only decoration.
// Sizes are in the course's units.

import { TAU, lerp, scatter, turn } from "./maths.js";
import { SIDES } from "./ribbon.js";
import { shadowOf } from "./roadway.js";
import { Layer } from "./sheet.js";
import { SHADOW, lightened } from "./style.js";
/** @import { Course } from "./course.js" */
/** @import { Offset, Ribbon, Span } from "./ribbon.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Point } from "./types.js" */

const PLOT_SIZE = 3;
const GARAGE_DEPTH = 11;
const STAND = {
  length: 44,
  setBack: 7,
  rows: 7,
  rowDepth: 1.1,
  roofDepth: 5,
  seatWidth: 0.9,
  maxBendRad: 0.9,
};
const WOOD = { spacing: 2, depth: 70, clearing: 110, minRadius: 2.2, maxRadius: 4.6 };
const FIELD = { size: 130, maxAcross: 40, shades: [-0.09, -0.045, 0.025] };
const SHIRTS = ["#e5484d", "#f5d90a", "#f2f4f6", "#3e8bff", "#ff8b3e", "#22262e"];
const LEAVES = [
  ["#23522c", "#2f6636"],
  ["#2c5f2d", "#3c773a"],
  ["#39682c", "#4d8038"],
];

/** @param {Sheet} sheet @param {Course} course */
export function paintScenery(sheet, course) {
  const land = new Land(course.unit);
  for (const ribbon of course.ribbons) {
    land.take(land.plots(ribbon, [0, ribbon.count], ribbon.wall(1), ribbon.wall(-1)));
  }
  paintGarages(sheet, course, land);
  if (course.track.closed) paintGrandstands(sheet, course, land);
  for (const ribbon of course.ribbons) {
    if (ribbon.route.kind !== "pit") paintWoods(sheet, course, land, ribbon);
  }
}

/** A patchwork round the track. @param {Sheet} sheet @param {Course} course @param {string} colour */
export function paintFields(sheet, { box, unit }, colour) {
  const acrossM = 3 * Math.max(box.right - box.left, box.top - box.bottom);
  const count = Math.min(Math.ceil(acrossM / (FIELD.size * unit)) + 2, FIELD.maxAcross);
  const sizeM = Math.max(acrossM / count, FIELD.size * unit);
  /** @type {(column: number, row: number) => Point} */
  const post = (column, row) => {
    const key = 2 * (column * (count + 1) + row);
    const east = column - count / 2 + 0.7 * scatter(key);
    const north = row - count / 2 + 0.7 * scatter(key + 1);
    const [x, y] = [0.9 * east - 0.4 * north, 0.4 * east + 0.9 * north]; // askew, as fields are
    return [(box.left + box.right) / 2 + x * sizeM, (box.bottom + box.top) / 2 + y * sizeM];
  };
  for (let field = 0; field < count ** 2; field++) {
    const shade = FIELD.shades[Math.floor(scatter(-field) * (FIELD.shades.length + 1))];
    const [column, row] = [Math.floor(field / count), field % count];
    const corners = [0, 1, 1, 0].map((east, i) => post(column + east, row + (i >> 1)));
    if (shade)
      sheet.pen({ layer: Layer.TERRAIN, colour: lightened(colour, shade) }).polygon(corners);
  }
}

/** Which squares of ground are already built on. */
class Land {
  /** @type {Set<number>} */
  #taken = new Set();

  /** @param {number} unit */
  constructor(unit) {
    this.plotM = PLOT_SIZE * unit;
  }

  /**
   * Points that cover a strip.
   * @param {Ribbon} ribbon @param {Span} span @param {Offset} one @param {Offset} other
   */
  plots(ribbon, [from, to], one, other) {
    const points = [];
    for (let u = from; u <= to;) {
      const count = Math.ceil(Math.abs(one(u) - other(u)) / this.plotM) || 1;
      for (let i = 0; i <= count; i++)
        points.push(ribbon.point(u, lerp(one(u), other(u), i / count)));
      const sector = ribbon.sectorAt(u);
      const sectorM = ribbon.travelledM[sector + 1] - ribbon.travelledM[sector];
      u += Math.min(1, this.plotM / 2 / sectorM);
    }
    return points;
  }

  /** @param {Point[]} points */
  take(points) {
    for (const point of points) this.#taken.add(this.#key(point));
  }

  /** @param {Point[]} points */
  isFree(points) {
    return points.every((point) => !this.#taken.has(this.#key(point)));
  }

  /** @param {Point} point */
  #key([x, y]) {
    return Math.floor(x / this.plotM) * 2 ** 20 + Math.floor(y / this.plotM);
  }
}

/** @param {Sheet} sheet @param {Course} course @param {Land} land */
function paintGarages(sheet, course, land) {
  const pit = course.ribbons.find(({ route }) => route.kind === "pit");
  const { unit, track } = course;
  if (!pit || !track.pit_boxes.length) return;
  const sectors = track.pit_boxes.map(({ sector }) => sector - pit.route.first_sector);
  /** @type {Span} */
  const span = [Math.min(...sectors), Math.max(...sectors) + 1];
  const abreast = course.gateAt(pit.route.s_m[span[0]]);
  const side = Math.sign(course.main.offsetOf(abreast, ...pit.point(span[0], 0)));
  const behind = (/** @type {number} */ units) => pit.wall(side, units * unit);
  const [front, back] = [behind(0.6), behind(GARAGE_DEPTH)];
  if (!land.isFree(land.plots(pit, span, behind(2 * PLOT_SIZE), back))) return;
  land.take(land.plots(pit, span, front, behind(GARAGE_DEPTH + PLOT_SIZE)));
  paintRoof(sheet, unit, pit, span, [front, back]);
  const awning = sheet.pen({ layer: Layer.TOP, colour: "#c8372f", detailM: unit });
  for (const bay of pit.stripes(span, 4 * unit)) awning.polygon(pit.strip(bay, front, behind(2.2)));
}

/** @type {(sheet: Sheet, unit: number, ribbon: Ribbon, span: Span, eaves: Offset[]) => void} */
function paintRoof(sheet, unit, ribbon, span, [front, back]) {
  const outline = ribbon.strip(span, front, back);
  sheet.pen({ layer: Layer.SHADOW, colour: "#00000047" }).polygon(shadowOf(outline, 2 * unit));
  sheet.pen({ layer: Layer.STRUCTURE, colour: "#c4cad2" }).polygon(outline);
  const ribs = sheet.pen({ layer: Layer.TRIM, colour: "#b2b9c3", detailM: unit });
  for (const rib of ribbon.stripes(span, 2 * unit)) ribs.polygon(ribbon.strip(rib, front, back));
}

/** Along the start straight and outside corners, where there is room. @type {typeof paintGarages} */
function paintGrandstands(sheet, course, land) {
  const { main, unit, track } = course;
  const lengthM = STAND.length * unit;
  const sites = [
    ...[-2.9, -1.75, -0.6, 0.6].flatMap((at) => SIDES.map((side) => [at * lengthM, side])),
    ...track.corners.map(({ apex_m, direction }) => [apex_m, direction === "left" ? -1 : 1]),
  ];
  for (const [middleM, side] of sites) {
    /** @type {Span} */
    const span = [course.gateAt(middleM - lengthM / 2), course.gateAt(middleM + lengthM / 2)];
    const row = (/** @type {number} */ index) =>
      main.wall(side, (STAND.setBack + index * STAND.rowDepth) * unit);
    const back = row(STAND.rows + STAND.roofDepth);
    const plots = land.plots(main, span, row(0), back);
    const [from, to] = span.map((u) => main.pose(u, back(u)));
    const bent = Math.abs(turn(from.heading, to.heading)) > STAND.maxBendRad;
    const squeezed = Math.hypot(to.x - from.x, to.y - from.y) < 0.8 * lengthM;
    if (span[0] >= span[1] || bent || squeezed || !land.isFree(plots)) continue;
    land.take(plots);
    paintRoof(sheet, unit, main, span, [row(STAND.rows), back]);
    const terrace = main.strip(span, row(0), row(STAND.rows));
    sheet.pen({ layer: Layer.STRUCTURE, colour: "#5a6270" }).polygon(terrace);
    for (let i = 0; i < STAND.rows; i++) paintSpectators(sheet, course, span, row(i + 0.5), i);
  }
}

/** @type {(sheet: Sheet, course: Course, span: Span, offset: Offset, row: number) => void} */
function paintSpectators(sheet, { main, unit }, [from, to], offset, row) {
  const seats = Math.floor(STAND.length / STAND.seatWidth);
  const pens = SHIRTS.map((colour) => sheet.pen({ layer: Layer.TOP, colour, detailM: unit / 2 }));
  for (let seat = 0; seat < seats; seat++) {
    const u = lerp(from, to, (seat + 0.5) / seats);
    const shirt = Math.floor(scatter(Math.round(u * 997) + row * 7919) * pens.length * 1.3);
    pens[shirt]?.disc(...main.point(u, offset(u)), 0.33 * unit); // the other seats are empty
  }
}

/** @param {Sheet} sheet @param {Course} course @param {Land} land @param {Ribbon} ribbon */
function paintWoods(sheet, { unit }, land, ribbon) {
  let draws = 0;
  const random = () => scatter(draws++);
  for (let atM = 0; atM < ribbon.lengthM; atM += WOOD.spacing * unit) {
    const u = ribbon.after(atM);
    for (const side of SIDES) {
      const radius = lerp(WOOD.minRadius, WOOD.maxRadius, random()) * unit;
      const outwardsM = radius + (PLOT_SIZE + WOOD.depth * random() ** 1.6) * unit;
      const [x, y] = ribbon.point(u, ribbon.wall(side, outwardsM)(u));
      const [east, north] = [x, y].map((metres) => (TAU * metres) / (WOOD.clearing * unit));
      const thickness = 0.55 + 0.6 * Math.sin(east / 2 + Math.sin(north / 3)) * Math.cos(north / 2);
      if (random() > thickness || !land.isFree([[x, y], ...crown(x, y, radius, 0)])) continue;
      land.take([[x, y]]);
      paintTree(sheet, [x, y], radius, draws, unit);
    }
  }
}

/** @type {(sheet: Sheet, at: Point, radius: number, key: number, unit: number) => void} */
function paintTree(sheet, [x, y], radius, key, unit) {
  const [dark, light] = LEAVES[Math.floor(scatter(key) * LEAVES.length)];
  const outline = crown(x, y, radius, key);
  const [sunX, sunY] = [x - 0.22 * radius * SHADOW.x, y - 0.22 * radius * SHADOW.y];
  const shadow = sheet.pen({ layer: Layer.SHADOW, colour: "#0a1e1040", detailM: 1.5 * unit });
  shadow.polygon(shadowOf(outline, 0.5 * radius));
  sheet.pen({ layer: Layer.STRUCTURE, colour: dark, detailM: 8 * unit }).polygon(outline);
  const sunlit = sheet.pen({ layer: Layer.TRIM, colour: light, detailM: 1.5 * unit });
  sunlit.polygon(crown(sunX, sunY, 0.62 * radius, key + 1));
}

/** A ragged circle. @type {(x: number, y: number, radius: number, key: number) => Point[]} */
function crown(x, y, radius, key) {
  const corners = 11;
  return Array.from({ length: corners }, (_, i) => {
    const angle = key + (TAU * i) / corners;
    const reach = radius * lerp(0.82, 1.05, scatter(key * corners + i));
    return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
  });
}
