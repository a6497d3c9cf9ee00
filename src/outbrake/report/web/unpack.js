// Reads the race that report/replay.py embedded in the page; the inverse of report/packing.py.

/** @import { ChannelName, Race } from "./types.js" */
/** @typedef {{steps: Int8Array | Int16Array | Int32Array, step: number}} Channel */
/** @typedef {Record<ChannelName, Channel>} Channels */

const FORMAT_VERSION = 1;

/** @returns {Promise<{race: Race, channels: Channels}>} */
export async function unpackPage() {
  const race = JSON.parse(document.getElementById("race")?.textContent ?? "{}");
  if (race.format_version !== FORMAT_VERSION) {
    throw new Error(`Its data has format ${race.format_version}, not ${FORMAT_VERSION}.`);
  }
  const channels = /** @type {Channels} */ ({});
  for (const element of [...document.scripts].filter((script) => script.dataset.channel)) {
    const { channel, step, differences, bytes } = element.dataset;
    const planes = await inflated(element.text);
    const steps = summed(planes, Number(bytes), Number(differences));
    channels[/** @type {ChannelName} */ (channel)] = { steps, step: Number(step) };
    element.remove(); // frees tens of megabytes after a long race
  }
  return { race, channels };
}

/** @param {string} base64 */
async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {Uint8Array} planes @param {number} bytesEach @param {number} differences */
function summed(planes, bytesEach, differences) {
  const count = planes.length / bytesEach;
  const Steps = bytesEach === 1 ? Int8Array : bytesEach === 2 ? Int16Array : Int32Array;
  const steps = new Steps(count);
  for (let i = 0; i < count; i++) {
    let zigzag = 0;
    for (let plane = 0; plane < bytesEach; plane++) {
      zigzag |= planes[plane * count + i] << (8 * plane);
    }
    steps[i] = (zigzag >>> 1) ^ -(zigzag & 1);
  }
  for (let pass = 0; pass < differences; pass++) {
    for (let i = 1; i < count; i++) steps[i] += steps[i - 1];
  }
  return steps;
}
