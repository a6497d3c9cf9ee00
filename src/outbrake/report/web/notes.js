// The co-driver's call for the chosen car: the note that it is coming to, and the one after.

import { find, setText } from "./dom.js";
/** @import { CarState, PaceNote, Race } from "./types.js" */

const LEAD_S = 5; // a note is called this long before the car reaches it
const LEAST_LEAD_WIDTHS = 8;
const ARROW_TURNS_DEG = [165, 120, 90, 65, 45, 25]; // by severity, from 1
const CREST_SIGN = "M-15 8Q-8 8-5 0T5 0T15 8";

export class Notes {
  /** @param {Race} race */
  constructor({ track, laps }) {
    this.track = track;
    this.finishM = laps * track.length_m;
  }

  /** @param {CarState} car */
  show({ distance, speed }) {
    const [now, next] = this.#coming(distance);
    const leadM = Math.max(LEAD_S * speed, LEAST_LEAD_WIDTHS * this.track.width_m);
    find("#notes").hidden = !now || now.awayM > leadM;
    if (!now) return;
    find("#notes").dataset.severity = String(now.note.severity ?? "");
    find("#note-sign").firstElementChild?.firstElementChild?.setAttribute("d", sign(now.note));
    setText(find("#note-call"), now.note.call);
    setText(find("#note-away"), now.awayM > 0 ? `${Math.ceil(now.awayM)} m` : "now");
    setText(find("#note-next"), next?.note.call);
  }

  /** Notes not yet half driven, nearest first. @param {number} distanceM Counting laps. */
  #coming(distanceM) {
    const { pace_notes: notes, length_m: lapM, closed } = this.track;
    const lap = Math.floor(distanceM / lapM);
    const coming = [];
    for (const startM of closed ? [lap - 1, lap, lap + 1].map((n) => n * lapM) : [0]) {
      for (const note of notes) {
        const awayM = startM + note.at_m - distanceM;
        if (startM + note.at_m >= this.finishM || coming.length === 2) return coming;
        if (awayM + note.length_m / 2 > 0) coming.push({ note, awayM });
      }
    }
    return coming;
  }
}

/** An SVG path: an arrow that bends as far as the corner is slow. @param {PaceNote} note */
function sign({ direction, severity }) {
  if (!severity) return CREST_SIGN;
  const side = direction === "left" ? -1 : 1;
  const turn = (ARROW_TURNS_DEG[severity - 1] * Math.PI) / 180;
  const radius = 20 / turn;
  const startX = (-side * radius * (1 - Math.cos(turn))) / 2;
  const [x, y] = [-startX, 4 - radius * Math.sin(turn)];
  /** @param {number} angle From straight up, towards the turn. @param {number} size */
  const stroke = (angle, size) => `l${side * size * Math.sin(angle)} ${-size * Math.cos(angle)}`;
  const barb = (/** @type {number} */ angle) =>
    `M${x} ${y}${stroke(turn, 5).replace("l", "m")}${stroke(turn + angle, 7)}`;
  const arc = `A${radius} ${radius} 0 0 ${side > 0 ? 1 : 0} ${x} ${y}`;
  return `M${startX} 16V4${arc}${stroke(turn, 5)}${barb(2.5)}${barb(-2.5)}`;
}
