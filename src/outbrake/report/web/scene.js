// The main picture: draws any moment of a race from any view. It knows nothing of playback.

import { CarPainter } from "./cars.js";
import { Course } from "./course.js";
import { Ground } from "./ground.js";
import { Tags, drawCarMarker, drawRoundel } from "./labels.js";
import { Overlay } from "./overlay.js";
import { CHALK, INK } from "./style.js";
import { drawPuffs, drawSkidMarks } from "./trails.js";
import { contextOf, fitCanvas, inPixels } from "./view.js";
/** @import { CarState, Moment, Race } from "./types.js" */
/** @import { View } from "./view.js" */

const MARKERS_BELOW_CAR_PX = 11; // smaller cars than this are shown as numbered dots
const GHOST_OPACITY = 0.4;
const UNDER_BRIDGE_OPACITY = 0.25;

export class Scene {
  showsOverlay = true;

  /** @param {HTMLCanvasElement} canvas @param {Race} race */
  constructor(canvas, race) {
    this.context = contextOf(canvas, { alpha: false });
    this.entrants = race.cars;
    this.size = race.cars[0];
    this.finishedState = race.state_names.indexOf("finished");
    this.course = new Course(race.track, race.line, this.size.length_m);
    this.ground = new Ground(this.course, race.grid, this.size);
    this.painter = new CarPainter(race.outline_m, this.size);
    this.overlay = new Overlay(this.course, this.size);
  }

  /** @param {View} view @param {Moment} moment */
  draw(view, moment) {
    const { context, size } = this;
    const close = size.length_m * view.scale >= MARKERS_BELOW_CAR_PX;
    const inView = moment.cars
      .map((_, car) => car)
      .filter((car) => view.sees(moment.cars[car], 2 * size.length_m + 10 / view.scale))
      .sort((a, b) => prominence(moment, a) - prominence(moment, b));
    fitCanvas(context);
    this.ground.draw(context, view);
    view.inWorld(context);
    if (close) drawSkidMarks(context, view, moment, size);
    if (this.showsOverlay) this.overlay.drawLine(context, view);
    if (close && this.#showsPlan(moment.chosen)) this.overlay.draw(context, view, moment);
    if (close) {
      drawPuffs(context, view, moment, size, this.course);
      this.#drawCars(view, moment, inView);
    }
    inPixels(context);
    this.#drawCornerNumbers(view, close);
    if (!close) this.#drawMarkers(view, moment, inView);
    const named = close ? inView.filter((car) => isNamed(moment, car)).reverse() : [moment.chosen];
    this.#drawTags(view, moment, named, close);
  }

  /** @param {CarState} car */
  #opacity(car) {
    return car.state === this.finishedState ? GHOST_OPACITY : 1;
  }

  /** @param {View} view @param {Moment} moment @param {number[]} inView */
  #drawCars(view, { cars }, inView) {
    const { context, painter } = this;
    for (const index of inView) {
      const car = cars[index];
      const deck = this.ground.deckAbove(car.distance);
      context.save();
      if (deck) {
        context.globalAlpha = UNDER_BRIDGE_OPACITY * this.#opacity(car);
        painter.draw(context, car, this.entrants[index]);
        const { left, right, bottom, top } = view.box;
        const inTheOpen = new Path2D(deck);
        inTheOpen.rect(left, bottom, right - left, top - bottom);
        context.clip(inTheOpen, "evenodd");
      }
      context.globalAlpha = this.#opacity(car);
      if (car.state !== this.finishedState) painter.drawShadow(context, car);
      painter.draw(context, car, this.entrants[index]);
      context.restore();
    }
  }

  /** @param {View} view @param {Moment} moment @param {number[]} inView */
  #drawMarkers(view, { cars, chosen }, inView) {
    const { context } = this;
    for (const index of inView) {
      const { x, y } = cars[index];
      const [radius, rim] = index === chosen ? [11, "#ffffff"] : [8, INK];
      context.globalAlpha = this.#opacity(cars[index]);
      drawCarMarker(context, view.toScreen(x, y), radius, this.entrants[index], rim);
    }
    context.globalAlpha = 1;
  }

  /** @param {View} view @param {boolean} close */
  #drawCornerNumbers(view, close) {
    const { course } = this;
    const radius = close ? 12 : 8;
    for (const { number, apex_m, direction } of course.track.corners) {
      const u = course.gateAt(apex_m);
      const outside = direction === "left" ? -1 : 1;
      const offset = course.main.edge(outside, 3 * course.unit + (radius + 8) / view.scale);
      const at = view.toScreen(...course.main.point(u, offset(u)));
      const look = { text: String(number), fill: `${INK}99`, ink: CHALK, rim: `${CHALK}66` };
      drawRoundel(this.context, at, radius, look);
    }
  }

  /** @param {View} view @param {Moment} moment @param {number[]} named @param {boolean} close */
  #drawTags(view, { cars, chosen, places }, named, close) {
    const tags = new Tags(this.context);
    const carPx = this.size.length_m * view.scale;
    const abovePx = 14 + Math.max(0.55 * carPx, 12);
    tags.keepClear(view.toScreen(cars[chosen].x, cars[chosen].y), carPx);
    for (const index of named) {
      const { driver, colour } = this.entrants[index];
      const [x, y] = view.toScreen(cars[index].x, cars[index].y);
      const look = index === chosen ? { fill: CHALK, ink: INK } : {};
      tags.add([x, y - abovePx], `P${places[index]}  ${driver}`, { stripe: colour, ...look });
      if (index === chosen && close && this.#showsPlan(chosen))
        this.overlay.label(tags, view, cars[index]);
    }
  }

  /** @param {number} car */
  #showsPlan(car) {
    return this.showsOverlay && this.entrants[car].has_plan;
  }
}

/** Names are for the leader and for the chosen car's own battle. @param {Moment} moment */
const isNamed = ({ cars, chosen, places }, car = 0) =>
  places[car] === 1 || Math.abs(places[car] - places[chosen]) <= 1 || car === cars[chosen].watching;

/** The chosen car is drawn last, and the leaders over the rest. @param {Moment} moment */
const prominence = ({ chosen, places }, car = 0) => (car === chosen ? 0 : -places[car]);
