// The replay's buttons, scrubber and keys.

import { CAMERA_MODES } from "./camera.js";
import { find, setText } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { RATES } from "./playback.js";
import { clock } from "./timing.js";
/** @import { Replay } from "./replay.js" */

const SKIP_S = 5;
const ZOOM_STEP = 1.3;
const MAX_LAP_TICKS = 80;

export class Controls {
  scrubber = /** @type {HTMLInputElement} */ (find("#scrubber"));
  rates = /** @type {HTMLSelectElement} */ (find("#rate"));

  /** @param {Replay} replay */
  constructor(replay) {
    const { playback, camera } = replay;
    this.replay = replay;
    this.rates.append(...RATES.map((rate) => new Option(`${rate}×`, String(rate))));
    this.scrubber.max = String(playback.durationS);
    this.#markLaps();
    this.#listenForKeys(actionsByKey(replay));
    this.scrubber.addEventListener("input", () => playback.seek(this.scrubber.valueAsNumber));
    this.rates.addEventListener("input", () => (playback.rate = Number(this.rates.value)));
    for (const type of ["input", "resize"]) addEventListener(type, () => replay.redraw());
    listenForGestures(camera, {
      moved: () => replay.redraw(),
      tapped: (at) => replay.chooseAt(at),
    });
  }

  show() {
    const { playback, camera, scene } = this.replay;
    this.scrubber.value = String(playback.timeS);
    this.scrubber.style.setProperty("--share", String(playback.timeS / (playback.durationS || 1)));
    if (this.rates.value !== String(playback.rate)) this.rates.value = String(playback.rate);
    setText(find("#clock"), clock(playback.timeS, 1));
    find("#play").ariaLabel = playback.playing ? "Pause" : "Play";
    find("#overlay").ariaPressed = String(scene.showsOverlay);
    for (const mode of CAMERA_MODES) find(`#${mode}`).ariaPressed = String(mode === camera.mode);
  }

  /** A button does what its `data-key` does. @param {Record<string, () => void>} actions */
  #listenForKeys(actions) {
    const act = (/** @type {string} */ key) => {
      actions[key]();
      this.replay.redraw();
    };
    for (const button of document.querySelectorAll("button")) {
      const { key } = button.dataset;
      if (key) button.addEventListener("click", () => act(key));
    }
    addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
      event.preventDefault();
      act(key);
    });
    // Firefox presses the focused button when Space comes up, whatever was done as it went down.
    addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  }

  #markLaps() {
    const { race, timing, playback } = this.replay;
    const endsS = timing.lapEndsS[race.cars.findIndex(({ place }) => place === 1)];
    for (const endS of endsS.length <= MAX_LAP_TICKS ? endsS : []) {
      const tick = document.createElement("i");
      tick.style.left = `${Math.min((100 * endS) / playback.durationS, 100)}%`;
      find("#lap-ticks").append(tick);
    }
  }
}

/** @param {Replay} replay @returns {Record<string, () => void>} */
function actionsByKey(replay) {
  const { playback, camera, scene, tower, recording } = replay;
  const skip = (/** @type {number} */ seconds) => playback.seek(playback.timeS + seconds);
  const step = (/** @type {number} */ frames) => {
    playback.playing = false;
    skip(frames / recording.rateHz);
  };
  return {
    " ": () => playback.toggle(),
    arrowleft: () => skip(-SKIP_S),
    arrowright: () => skip(SKIP_S),
    ",": () => step(-1),
    ".": () => step(1),
    home: () => playback.seek(0),
    end: () => playback.seek(Infinity),
    "[": () => playback.changeRate(-1),
    "]": () => playback.changeRate(1),
    arrowup: () => replay.chooseNeighbour(-1),
    arrowdown: () => replay.chooseNeighbour(1),
    ...Object.fromEntries(CAMERA_MODES.map((mode, i) => [i + 1, () => camera.cut(mode)])),
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    o: () => (scene.showsOverlay = !scene.showsOverlay),
    i: () => (tower.showsIntervals = !tower.showsIntervals),
    h: () => document.body.classList.toggle("bare"),
    "?": () => find("#keys").toggleAttribute("hidden"),
  };
}
