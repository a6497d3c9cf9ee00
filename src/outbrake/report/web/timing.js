// The running order, gaps and lap times at any time in a recorded race.

/** @import { Recording } from "./recording.js" */
/** @import { Race } from "./types.js" */

/**
 * @typedef {object} Standing
 * @property {number} car
 * @property {"running" | "finished" | "retired"} status
 * @property {number} distanceM Frozen at the flag.
 * @property {number} lap The lap that the car is on, or ended on.
 * @property {number} lapClockS Time spent on that lap.
 * @property {number | null} lastLapS
 * @property {number | null} bestLapS
 */

/** @typedef {{laps: number, seconds: number | null}} Gap */

export class Timing {
  /** @param {Race} race @param {Recording} recording */
  constructor(race, recording) {
    this.race = race;
    this.recording = recording;
    this.lapEndsS = race.cars.map((car) => {
      let clockS = 0;
      return car.lap_times_s.map((lapS) => (clockS += lapS));
    });
  }

  /** Leader first. At the end of the recording this is the result. @param {number} timeS */
  standings(timeS) {
    const over = timeS >= this.recording.durationS;
    const { cars } = this.race;
    const standings = cars.map((_, car) => this.#standing(car, over ? Infinity : timeS));
    return standings.sort(
      (a, b) => (over ? 0 : b.distanceM - a.distanceM) || this.#tieBreak(a) - this.#tieBreak(b),
    );
  }

  /** @param {Standing} behind @param {Standing} ahead @param {number} timeS @returns {Gap} */
  gap(behind, ahead, timeS) {
    if (behind.status === "finished" && ahead.status === "finished") {
      const [late, early] = [behind, ahead].map(({ car }) => this.race.cars[car].time_s ?? 0);
      return { laps: ahead.lap - behind.lap, seconds: late - early };
    }
    const laps = Math.floor((ahead.distanceM - behind.distanceM) / this.race.track.length_m);
    const passedS = this.recording.timeAt(ahead.car, behind.distanceM);
    const seconds = passedS > 0 ? Math.max(timeS - passedS, 0) : null; // none yet, off the grid
    return { laps: this.race.track.closed ? laps : 0, seconds };
  }

  /** @param {number} car @param {number} timeS @returns {Standing} */
  #standing(car, timeS) {
    const { time_s: flagS, lap_times_s: lapTimesS } = this.race.cars[car];
    const finished = flagS !== null && timeS >= flagS;
    const done = lapTimesS.filter((_, lap) => finished || this.lapEndsS[car][lap] <= timeS);
    const clockS = Math.min(timeS, this.recording.durationS);
    const lastLapS = done.at(-1) ?? null;
    return {
      car,
      status: finished ? "finished" : timeS === Infinity ? "retired" : "running",
      distanceM: finished
        ? done.length * this.race.track.length_m
        : this.recording.at("distance", car, clockS),
      lap: finished ? done.length : Math.min(done.length + 1, this.race.laps),
      lapClockS: finished ? (lastLapS ?? 0) : clockS - (this.lapEndsS[car][done.length - 1] ?? 0),
      lastLapS,
      bestLapS: done.length ? Math.min(...done) : null,
    };
  }

  /** @param {Standing} standing */
  #tieBreak({ car, status }) {
    return this.race.cars[car][status === "running" ? "grid" : "place"];
  }
}

/** Who has set the best lap so far, if anyone. @param {Standing[]} standings */
export function fastest(standings) {
  const timed = standings.filter(({ bestLapS }) => bestLapS !== null);
  return timed.sort((a, b) => Number(a.bestLapS) - Number(b.bestLapS)).at(0);
}

/** "1:02.345", with hours only when there are any. @param {number | null} seconds */
export function clock(seconds, decimals = 3) {
  if (seconds === null) return "–";
  const rounded = Number(seconds.toFixed(decimals));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}
