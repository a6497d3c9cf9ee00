// The timing tower: one row for each car, which slides to its place.

import { dressChip, find, setText } from "./dom.js";
import { clock, fastest } from "./timing.js";
/** @import { Standing, Timing } from "./timing.js" */
/** @import { Entrant, Race } from "./types.js" */

export class Tower {
  /** Gaps are to the car ahead instead of to the leader. */
  showsIntervals = false;

  /** @param {Race} race @param {Timing} timing @param {(car: number) => void} choose */
  constructor(race, timing, choose) {
    this.race = race;
    this.timing = timing;
    this.rows = race.cars.map((entrant, car) => newRow(entrant, () => choose(car)));
    this.list = find("#rows");
    this.list.style.setProperty("--count", String(race.cars.length));
    this.list.append(...this.rows.map(({ element }) => element));
    setText(find("#track-name"), race.track.name);
    setText(find("#race-detail"), `${race.car_name} · ${trackLength(race.track.length_m)}`);
  }

  /** @param {Standing[]} standings @param {number} timeS @param {number} chosen */
  show(standings, timeS, chosen) {
    const quickest = fastest(standings);
    standings.forEach((standing, index) => {
      const row = this.rows[standing.car];
      row.element.style.setProperty("--place", String(index));
      row.element.className = `row ${standing.status}`;
      row.element.ariaPressed = String(standing.car === chosen);
      setText(row.place, String(index + 1));
      setText(row.gap, this.#gapText(standings, index, timeS));
      setText(row.last, clock(standing.lastLapS));
      setText(row.best, clock(standing.bestLapS));
      row.best.classList.toggle("fastest", standing === quickest);
    });
    setText(find("#lap-count"), this.#progress(standings));
    setText(find("#gap-kind"), this.showsIntervals ? "Interval" : "Gap");
    find("#fastest-lap").hidden = !quickest || !this.race.track.closed;
    if (!quickest) return;
    setText(find("#fastest-driver"), this.race.cars[quickest.car].driver);
    setText(find("#fastest-time"), clock(quickest.bestLapS));
  }

  /** Scrolls a long field to a car. @param {number} place From 1. */
  reveal(place) {
    const rowPx = this.rows[0].element.offsetHeight;
    const window = find("#rows-window");
    const highest = Math.min(window.scrollTop, (place - 1) * rowPx);
    window.scrollTop = Math.max(highest, place * rowPx - window.clientHeight);
  }

  /** @param {Standing[]} standings */
  #progress(standings) {
    const [leader] = standings;
    if (standings.every(({ status }) => status !== "running")) return "Result";
    if (leader.status === "finished") return "Flag";
    return this.race.track.closed ? `Lap ${leader.lap}/${this.race.laps}` : "Stage";
  }

  /** @param {Standing[]} standings @param {number} index @param {number} timeS */
  #gapText(standings, index, timeS) {
    const standing = standings[index];
    const finished = standing.status === "finished";
    if (standing.status === "retired") return "DNF";
    if (index === 0) return finished ? clock(this.race.cars[standing.car].time_s) : "Leader";
    const ahead = standings[this.showsIntervals ? index - 1 : 0];
    const { laps, seconds } = this.timing.gap(standing, ahead, timeS);
    if (laps > 0) return `+${laps} ${laps === 1 ? "lap" : "laps"}`;
    return seconds === null ? "–" : `+${seconds.toFixed(finished ? 3 : 1)}`;
  }
}

/** @param {Entrant} entrant @param {() => void} chosen */
function newRow(entrant, chosen) {
  const template = /** @type {HTMLTemplateElement} */ (find("#row-template"));
  const element = find(".row", document.importNode(template.content, true));
  element.dataset.car = String(entrant.number);
  element.title = entrant.driver;
  element.addEventListener("click", chosen);
  dressChip(find(".chip", element), entrant);
  setText(find(".name", element), entrant.driver);
  const [place, gap, last, best] = [".place", ".gap", ".last", ".best"].map((cell) =>
    find(cell, element),
  );
  return { element, place, gap, last, best };
}

/** @param {number} metres */
const trackLength = (metres) =>
  metres < 1000 ? `${metres.toFixed(0)} m` : `${(metres / 1000).toFixed(2)} km`;
