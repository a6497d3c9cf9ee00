// Names come from users' files, so text reaches the page only through `setText`, never as markup.

import { inkOn } from "./style.js";
/** @import { Entrant } from "./types.js" */

/** @param {string} selector @param {ParentNode} within */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** @param {string} selector */
export const findCanvas = (selector) => /** @type {HTMLCanvasElement} */ (find(selector));

/** Leaves the layout alone when nothing has changed. @param {HTMLElement} element */
export function setText(element, text = "") {
  if (element.textContent !== text) element.textContent = text;
}

/** A car's number on its colour. @param {HTMLElement} chip @param {Entrant} entrant */
export function dressChip(chip, { number, colour }) {
  setText(chip, String(number));
  chip.style.backgroundColor = colour;
  chip.style.color = inkOn(colour);
}
