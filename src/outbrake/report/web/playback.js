import { clamp } from "./maths.js";

export const RATES = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32];

/** Where a replay is in time, and how fast that moves. */
export class Playback {
  timeS = 0;
  rate = 1;
  playing = false;

  /** @param {number} durationS */
  constructor(durationS) {
    this.durationS = durationS;
  }

  /** @param {number} timeS */
  seek(timeS) {
    this.timeS = clamp(timeS, 0, this.durationS);
  }

  toggle() {
    this.playing = !this.playing;
    if (this.playing && this.timeS >= this.durationS) this.timeS = 0;
  }

  /** @param {number} steps Through RATES. */
  changeRate(steps) {
    this.rate = RATES[clamp(RATES.indexOf(this.rate) + steps, 0, RATES.length - 1)];
  }

  /** @param {number} elapsedS On the viewer's clock. */
  advance(elapsedS) {
    this.seek(this.timeS + elapsedS * this.rate);
    if (this.timeS >= this.durationS) this.playing = false;
  }
}
