// Plays a recorded race: joins the recording to the scene and the panels.

import { CAMERA_MODES, Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { Dashboard } from "./dashboard.js";
import { find, findCanvas } from "./dom.js";
import { apart } from "./gestures.js";
import { clamp } from "./maths.js";
import { Minimap } from "./minimap.js";
import { Notes } from "./notes.js";
import { Playback } from "./playback.js";
import { Recording } from "./recording.js";
import { Scene } from "./scene.js";
import { Timing } from "./timing.js";
import { Tower } from "./tower.js";
/** @import { Moment, Point, Race } from "./types.js" */
/** @import { Channels } from "./unpack.js" */
/** @import { View } from "./view.js" */

const TOWER_EVERY_MS = 200; // figures that change faster cannot be read
const MAX_STEP_S = 0.25; // a hidden tab resumes where it was left
const BEARING_OFFSETS_S = [-0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6];
const TAP_REACH_PX = 24;

export class Replay {
  /** @type {View | undefined} */
  view;
  #requested = false;
  #towerDueMs = 0;
  /** @type {number | undefined} */
  #lastFrameMs;

  /** @param {Race} race @param {Channels} channels */
  constructor(race, channels) {
    const canvas = findCanvas("#scene");
    const recording = new Recording(race, channels);
    const peaks = { rpm: recording.peak("rpm"), speed: recording.peak("speed") };
    this.race = race;
    this.recording = recording;
    const ranked = [...race.cars].sort((a, b) => a.place - b.place);
    this.chosen = race.cars.indexOf(ranked.find((car) => car.has_plan) ?? ranked[0]);
    this.playback = new Playback(recording.durationS);
    this.timing = new Timing(race, recording);
    this.scene = new Scene(canvas, race);
    this.camera = new Camera(canvas, find("#stage"), this.scene.course, race.cars[0].length_m);
    this.minimap = new Minimap(findCanvas("#minimap"), this.scene.course, race.cars);
    this.tower = new Tower(race, this.timing, (car) => this.choose(car));
    this.dashboard = new Dashboard(race, peaks);
    this.notes = new Notes(race);
    this.controls = new Controls(this);
  }

  /** Plays from the start, or waits where a link such as `#t=42&car=3&camera=chase` says. */
  open(link = "") {
    const wanted = new URLSearchParams(link.replace("#", ""));
    const car = Number(wanted.get("car")) - 1;
    if (this.race.cars[car]) this.chosen = car;
    this.camera.mode = CAMERA_MODES.find((mode) => mode === wanted.get("camera")) ?? "follow";
    this.playback.seek(Number(wanted.get("t")) || 0);
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.playback.playing = !wanted.has("t") && !calm;
    this.draw();
    this.#revealChosen();
  }

  /** @param {number} car */
  choose(car) {
    this.chosen = car;
    if (this.camera.mode !== "overview") this.camera.recentre();
    this.#revealChosen();
  }

  /** @param {number} places Down the order. */
  chooseNeighbour(places) {
    const { standings, moment } = this.#now();
    const index = clamp(moment.places[this.chosen] - 1 + places, 0, standings.length - 1);
    this.choose(standings[index].car);
  }

  /** @param {Point} tap */
  chooseAt(tap) {
    const { view } = this;
    if (!view) return;
    const awayPx = this.#now().moment.cars.map(({ x, y }) => apart(view.toScreen(x, y), tap));
    const nearestPx = Math.min(...awayPx);
    const reachPx = Math.max(TAP_REACH_PX, (view.scale * this.race.cars[0].length_m) / 2);
    if (nearestPx < reachPx) this.choose(awayPx.indexOf(nearestPx));
  }

  /** Asks for a frame with everything in it up to date. */
  redraw() {
    this.#towerDueMs = 0;
    this.#requestFrame();
  }

  draw() {
    const { standings, moment } = this.#now();
    this.view = this.camera.view(moment.cars[this.chosen], this.#bearing());
    this.scene.draw(this.view, moment);
    this.minimap.draw(moment);
    this.dashboard.show(moment, standings[moment.places[this.chosen] - 1]);
    this.notes.show(moment.cars[this.chosen]);
    this.controls.show();
    if (this.playback.playing && performance.now() < this.#towerDueMs) return;
    this.tower.show(standings, moment.timeS, this.chosen);
    this.#towerDueMs = performance.now() + TOWER_EVERY_MS;
  }

  #revealChosen() {
    this.tower.reveal(this.#now().moment.places[this.chosen]);
    this.redraw();
  }

  #now() {
    const { recording, chosen } = this;
    const { timeS } = this.playback;
    const standings = this.timing.standings(timeS);
    const cars = this.race.cars.map((_, car) => recording.state(car, timeS));
    const places = cars.map(() => 0);
    standings.forEach(({ car }, index) => (places[car] = index + 1));
    /** @type {Moment} */
    const moment = { timeS, cars, history: recording, places, chosen };
    return { standings, moment };
  }

  /** The chosen car's heading, averaged over a second so that the camera does not twitch. */
  #bearing() {
    let [east, north] = [0, 0];
    for (const offsetS of BEARING_OFFSETS_S) {
      const heading = this.recording.at("heading", this.chosen, this.playback.timeS + offsetS);
      east += Math.cos(heading);
      north += Math.sin(heading);
    }
    return Math.atan2(north, east);
  }

  #requestFrame() {
    if (!this.#requested) requestAnimationFrame((nowMs) => this.#frame(nowMs));
    this.#requested = true;
  }

  /** A paused page asks for no more frames. @param {number} nowMs */
  #frame(nowMs) {
    const { playback } = this;
    this.#requested = false;
    const elapsedS = (nowMs - (this.#lastFrameMs ?? nowMs)) / 1000;
    if (playback.playing) playback.advance(Math.min(elapsedS, MAX_STEP_S));
    this.#lastFrameMs = playback.playing ? nowMs : undefined;
    this.draw();
    if (playback.playing || this.camera.gliding) this.#requestFrame();
  }
}
