// Dragging, pinching, scrolling and tapping on the main picture.

/** @import { Camera } from "./camera.js" */
/** @import { Point } from "./types.js" */

const TAP_WITHIN_PX = 5;
const ZOOM_PER_WHEEL_PX = 0.0018;
const PX_PER_WHEEL_LINE = 32;

/** @param {Camera} camera @param {{moved: () => void, tapped: (at: Point) => void}} on */
export function listenForGestures(camera, on) {
  const { canvas } = camera;
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  let draggedPx = 0;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, [event.clientX, event.clientY]);
    draggedPx = fingers.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    const before = fingers.get(pointerId);
    if (!before) return;
    const other = [...fingers.values()].find((finger) => finger !== before);
    fingers.set(pointerId, [x, y]);
    draggedPx += apart(before, [x, y]);
    if (other) camera.zoom((apart(other, [x, y]) + 1) / (apart(other, before) + 1), other);
    else camera.pan(x - before[0], y - before[1]);
    on.moved();
  });
  canvas.addEventListener("pointerup", ({ pointerId, clientX, clientY }) => {
    if (fingers.delete(pointerId) && draggedPx < TAP_WITHIN_PX) on.tapped([clientX, clientY]);
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => fingers.delete(pointerId));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PX_PER_WHEEL_LINE : 1);
    camera.zoom(Math.exp(-pixels * ZOOM_PER_WHEEL_PX), [event.clientX, event.clientY]);
    on.moved();
  });
}

/** @type {(a: Point, b: Point) => number} */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
