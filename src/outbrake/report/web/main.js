// Starts the replay page.

import { find, setText } from "./dom.js";
import { Replay } from "./replay.js";
import { unpackPage } from "./unpack.js";

async function start() {
  try {
    const { race, channels } = await unpackPage();
    document.title = `${race.track.name} · Outbrake replay`;
    const replay = new Replay(race, channels);
    replay.open(location.hash);
    addEventListener("hashchange", () => replay.open(location.hash));
    find("#notice").hidden = true;
    return replay;
  } catch (error) {
    setText(find("#notice"), `This replay cannot be shown. ${error}`);
    throw error;
  }
}

/** For scripts and the console: `(await import("outbrake/main.js")).replay`. */
export const replay = await start();
