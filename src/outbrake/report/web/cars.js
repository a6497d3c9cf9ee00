// Draws one car from above. Proportions are shares of its length (x) and width (y).

import { TAU } from "./maths.js";
import { FONT, INK, SHADOW, inkOn, lightened } from "./style.js";
import { pathThrough } from "./view.js";
/** @import { CarState, Context, Entrant, Point } from "./types.js" */

export const AXLE = 0.3; // of the length, ahead of and behind the centre
export const BRAKING_FROM = 0.08; // pedal travel that lights the lamps

const FULL_LOCK_RAD = 0.55;
const OPEN_WHEEL_BELOW = 0.3; // a body this narrow at the front axle leaves its wheels bare
const GLASS = "#131b26";

/** A shape from its left half, nose first. @param {Point[]} half */
function mirrored(half) {
  const right = half.toReversed().map(([x, y]) => /** @type {Point} */ ([x, -y]));
  const path = pathThrough([...half, ...right]);
  path.closePath();
  return path;
}

// prettier-ignore
const PARTS = {
  glass: mirrored([[0.2, 0], [0.19, 0.2], [0.15, 0.37], [-0.16, 0.37], [-0.31, 0.27], [-0.33, 0]]),
  roof: mirrored([[0.07, 0], [0.05, 0.3], [-0.19, 0.3], [-0.2, 0]]),
  cockpit: mirrored([[0.13, 0], [0.1, 0.11], [-0.08, 0.14], [-0.11, 0]]),
  wing: mirrored([[-0.41, 0.46], [-0.48, 0.46]]),
};

export class CarPainter {
  /** @param {Point[]} outlineM @param {Entrant} size */
  constructor(outlineM, { length_m, width_m }) {
    this.lengthM = length_m;
    this.widthM = width_m;
    this.body = pathThrough(outlineM.map(([x, y]) => [x / length_m, y / width_m]));
    this.body.closePath();
    /** @type {CanvasGradient | undefined} */
    this.sheen = undefined;
    const probe = /** @type {Context} */ (document.createElement("canvas").getContext("2d"));
    this.openWheeled = !probe.isPointInPath(this.body, AXLE, OPEN_WHEEL_BELOW);
  }

  /** @param {Context} context In metres. @param {CarState} car */
  drawShadow(context, car) {
    const heightM = 0.17 * this.widthM;
    context.save();
    context.translate(car.x + SHADOW.x * heightM, car.y + SHADOW.y * heightM);
    context.rotate(car.heading);
    context.scale(1.03 * this.lengthM, 1.05 * this.widthM);
    context.fillStyle = "#00000061";
    context.fill(this.body);
    context.restore();
  }

  /** @param {Context} context In metres. @param {CarState} car @param {Entrant} entrant */
  draw(context, car, entrant) {
    context.save();
    context.translate(car.x, car.y);
    context.rotate(car.heading);
    this.#drawWheels(context, car.steer * FULL_LOCK_RAD);
    context.save();
    context.scale(this.lengthM, this.widthM);
    this.#drawBody(context, entrant.colour);
    this.#drawLamps(context, car.brake > BRAKING_FROM);
    context.restore();
    this.#drawNumber(context, entrant);
    context.restore();
  }

  /** @param {Context} context @param {number} steerRad */
  #drawWheels(context, steerRad) {
    const [diameter, tread] = [0.15 * this.lengthM, 0.19 * this.widthM];
    const halfTrack = (this.openWheeled ? 0.41 : 0.435) * this.widthM;
    context.fillStyle = "#0b0c0e";
    for (const axle of [1, -1]) {
      const x = axle * AXLE * this.lengthM;
      if (this.openWheeled) context.fillRect(x - tread / 6, -halfTrack, tread / 3, 2 * halfTrack);
      for (const side of [1, -1]) {
        context.save();
        context.translate(x, side * halfTrack);
        if (axle > 0) context.rotate(steerRad);
        context.fillRect(-diameter / 2, -tread / 2, diameter, tread);
        context.restore();
      }
    }
  }

  /** @param {Context} context @param {string} colour */
  #drawBody(context, colour) {
    /** @type {(style: string | CanvasGradient, path: Path2D) => void} */
    const fill = (style, path) => {
      context.fillStyle = style;
      context.fill(path);
    };
    fill(colour, this.body);
    context.fillStyle = `${inkOn(colour)}c0`;
    const stripes = this.openWheeled ? [-0.025] : [-0.1, 0.035];
    for (const y of stripes) context.fillRect(-0.47, y, 0.95, this.openWheeled ? 0.05 : 0.065);
    fill((this.sheen ??= sheen(context)), this.body);
    if (!this.openWheeled) {
      fill(GLASS, PARTS.glass);
      fill(lightened(colour, 0.12), PARTS.roof);
      fill(INK, PARTS.wing);
      return;
    }
    fill(GLASS, PARTS.cockpit);
    context.beginPath();
    context.ellipse(-0.01, 0, (0.11 * this.widthM) / this.lengthM, 0.11, 0, 0, TAU);
    context.fillStyle = "#f4f6f8";
    context.fill();
  }

  /** @param {Context} context @param {boolean} braking */
  #drawLamps(context, braking) {
    for (const y of this.openWheeled ? [0] : [0.29, -0.29]) {
      if (!this.openWheeled) {
        context.fillStyle = "#fff8d9";
        context.fillRect(0.425, y - 0.075, 0.035, 0.15);
      }
      context.fillStyle = braking ? "#ff3226" : "#6e1512";
      context.fillRect(-0.51, y - 0.11, braking ? 0.05 : 0.03, 0.22);
      if (!braking) continue;
      context.fillStyle = "#ff2a1f40";
      for (const glow of [1, 0.6]) {
        context.beginPath();
        context.ellipse(-0.53, y, 0.13 * glow, 0.27 * glow, 0, 0, TAU);
        context.fill();
      }
    }
  }

  /** @param {Context} context @param {Entrant} entrant */
  #drawNumber(context, { number, colour }) {
    const fontPx = 20; // browsers round tiny font sizes, so the text is scaled down instead
    const heightM = (this.openWheeled ? 0.3 : 0.45) * this.widthM;
    context.translate((this.openWheeled ? -0.17 : -0.07) * this.lengthM, 0);
    context.rotate(-Math.PI / 2);
    context.scale(heightM / fontPx, -heightM / fontPx);
    context.fillStyle = inkOn(colour);
    context.font = `700 ${fontPx}px ${FONT}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.fillText(String(number), 0, 1);
  }
}

/** Darker flanks make a flat shape look rounded. @param {Context} context */
function sheen(context) {
  const gradient = context.createLinearGradient(0, -0.5, 0, 0.5);
  const stops = ["#00000059", "#00000000", "#ffffff26", "#00000000", "#00000059"];
  stops.forEach((colour, i) => gradient.addColorStop(i / (stops.length - 1), colour));
  return gradient;
}
