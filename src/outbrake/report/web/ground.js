// Everything that stands still: the land, the track with its bridges, and the scenery.

import { paintMarkings } from "./markings.js";
import { scatter } from "./maths.js";
import { SIDES } from "./ribbon.js";
import { SYMBOL_ROAD_PX, paintRoadSymbol, paintRoadway } from "./roadway.js";
import { paintFields, paintScenery } from "./scenery.js";
import { Layer, Sheet } from "./sheet.js";
import { contextOf, inPixels, pathThrough } from "./view.js";
/** @import { Course } from "./course.js" */
/** @import { Context, Entrant, Pose } from "./types.js" */
/** @import { View } from "./view.js" */

const MEADOW = "#3f7039";
const SNOWFIELD = "#d5dee7";
const GRAIN = {
  colours: ["#ffffff21", "#0000002b"],
  cellUnits: 4,
  speckUnits: 0.17,
  fromPxPerUnit: 6,
};

export class Ground {
  #snapshot = contextOf(document.createElement("canvas"), { alpha: false });
  #snapshotKey = "";
  #previousKey = "";

  /** @param {Course} course @param {Pose[]} grid @param {Entrant} car */
  constructor(course, grid, car) {
    const [level, raised, onTop, symbols] = [0, 1, 2, 3].map(() => new Sheet(course.unit));
    this.course = course;
    this.sheets = { level, raised, onTop, symbols };
    this.colour = isWintry(course) ? SNOWFIELD : MEADOW;
    for (const ribbon of course.ribbons) {
      paintRoadway({ sheet: level, course, ribbon, span: [0, ribbon.count] });
      paintRoadSymbol({ sheet: symbols, course, ribbon, span: [0, ribbon.count] });
    }
    this.decks = course.track.bridges.map((bridge) => ({
      ...bridge,
      outline: paintDeck(raised, course, bridge.over_m, bridge.reach_m),
    }));
    paintFields(level, course, this.colour);
    paintMarkings(onTop, course, grid, car);
    paintScenery(onTop, course);
  }

  /** The outline of the bridge that a car is passing under, if any. @param {number} distanceM */
  deckAbove(distanceM) {
    const { course } = this;
    const above = this.decks.find(({ over_m, under_m, reach_m }) => {
      const [under, over] = [under_m, over_m].map((at) => Math.abs(course.apart(distanceM, at)));
      return under < Math.min(1.5 * reach_m, over);
    });
    return above?.outline;
  }

  /** A camera at rest reuses one picture. @param {Context} context @param {View} view */
  draw(context, view) {
    const { width, height } = context.canvas;
    const key = `${view.matrix} ${width} ${height}`;
    if (key === this.#previousKey && key !== this.#snapshotKey) {
      Object.assign(this.#snapshot.canvas, { width, height });
      this.#paint(this.#snapshot, view);
      this.#snapshotKey = key;
    }
    this.#previousKey = key;
    if (key !== this.#snapshotKey) return this.#paint(context, view);
    context.resetTransform();
    context.drawImage(this.#snapshot.canvas, 0, 0);
  }

  /** @param {Context} context @param {View} view */
  #paint(context, view) {
    inPixels(context);
    context.fillStyle = this.colour;
    context.fillRect(0, 0, view.width + 1, view.height + 1);
    view.inWorld(context);
    const { level, raised, onTop, symbols } = this.sheets;
    level.draw(context, view);
    raised.draw(context, view);
    this.#paintGrain(context, view);
    onTop.draw(context, view);
    if (this.course.track.width_m * view.scale < SYMBOL_ROAD_PX) symbols.draw(context, view);
  }

  /** Specks, without which a plain surface shows no motion. @type {Ground["draw"]} */
  #paintGrain(context, view) {
    const { unit } = this.course;
    if (view.scale * unit < GRAIN.fromPxPerUnit) return;
    const cellM = GRAIN.cellUnits * unit;
    const { left, right, bottom, top } = view.box;
    GRAIN.colours.forEach((colour, shade) => {
      context.fillStyle = colour;
      for (let column = Math.floor(left / cellM); column * cellM < right; column++) {
        for (let row = Math.floor(bottom / cellM); row * cellM < top; row++) {
          const key = 8 * (column * 4099 + row) + 4 * shade;
          const sideM = GRAIN.speckUnits * unit * (0.5 + scatter(key));
          const [x, y] = [column + scatter(key + 1), row + scatter(key + 2)];
          context.fillRect(x * cellM, y * cellM, sideM, sideM); // much quicker than one long path
        }
      }
    });
  }
}

/** @param {Sheet} sheet @param {Course} course @param {number} middleM @param {number} reachM */
function paintDeck(sheet, course, middleM, reachM) {
  const { main: ribbon, unit } = course;
  const outline = new Path2D();
  const shadow = sheet.pen({ layer: Layer.DECK_SHADOW, colour: "#00000026" });
  for (const span of course.spansAround(middleM, reachM)) {
    paintRoadway({ sheet, course, ribbon, span });
    pathThrough(ribbon.strip(span, ribbon.wall(1), ribbon.wall(-1)), outline).closePath();
    for (const side of SIDES) {
      shadow.polygon(ribbon.strip(span, ribbon.wall(side), ribbon.wall(side, 3 * unit)));
    }
  }
  return outline;
}

/** @param {Course} course */
function isWintry({ main, track }) {
  const { runoff } = main.route.left;
  const snowy = runoff.filter((surface) => track.surfaces[surface].name === "snow");
  return snowy.length > runoff.length / 2;
}
