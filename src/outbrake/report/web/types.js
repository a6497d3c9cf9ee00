// The data that report/describe.py writes. Lengths are metres; x is east and y is north.

/** @typedef {[number, number]} Point */
/** @typedef {{left: number, right: number, bottom: number, top: number}} Box */
/** @typedef {{x: number, y: number, heading: number}} Pose */
/** @typedef {Pose & {sector: number}} Spot */
/** @typedef {{name: string, colour: string, loose: number}} Surface */
/** @typedef {CanvasRenderingContext2D} Context */

/**
 * @typedef {object} RouteSide
 * @property {number[]} edge_m For each gate, from the centre line.
 * @property {number[]} wall_m
 * @property {number[]} kerb_m For each sector; 0 for none.
 * @property {number[]} runoff For each sector, an index into the surfaces.
 * @property {number[]} walled For each sector; 0 where another route lies alongside.
 */

/**
 * @typedef {object} Route Every list has an entry for each gate, but `road` one for each sector.
 * @property {"main" | "pit" | "apron"} kind
 * @property {number} first_sector
 * @property {number[]} x_m
 * @property {number[]} y_m
 * @property {number[]} z_m
 * @property {number[]} s_m
 * @property {number[]} across_x Unit vector to the left.
 * @property {number[]} across_y
 * @property {number[]} slope_x Gradient of the road's height.
 * @property {number[]} slope_y
 * @property {number[]} road
 * @property {RouteSide} left
 * @property {RouteSide} right
 */

/**
 * @typedef {object} PaceNote Those fields of the one in track/pace_notes.py that are shown.
 * @property {number} at_m
 * @property {number} length_m
 * @property {"left" | "right" | null} direction
 * @property {number | null} severity From 1, the slowest, to 6; null for a crest alone.
 * @property {string} call
 */

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {boolean} closed
 * @property {number} length_m
 * @property {number} width_m
 * @property {Surface[]} surfaces
 * @property {Route[]} routes The main route is first.
 * @property {{over_m: number, under_m: number, reach_m: number}[]} bridges
 * @property {{number: number, apex_m: number, direction: "left" | "right"}[]} corners
 * @property {PaceNote[]} pace_notes In order of `at_m`.
 * @property {[number, number, number][]} obstacles x, y and radius.
 * @property {Spot[]} pit_boxes
 */

/**
 * @typedef {object} Line Evenly spaced stations of the racing line.
 * @property {number} step_m
 * @property {number[]} x_m
 * @property {number[]} y_m
 * @property {number[]} track_s_m
 * @property {number[]} speed_mps
 */

/**
 * @typedef {object} Entrant
 * @property {number} number
 * @property {string} driver
 * @property {string} colour
 * @property {number} grid
 * @property {number} place In the final result, from 1.
 * @property {number | null} time_s Null for a car that did not finish.
 * @property {number[]} lap_times_s
 * @property {number} length_m
 * @property {number} width_m
 * @property {boolean} has_plan False for another program's driver, whose intentions are unknown.
 */

/**
 * @typedef {object} Race
 * @property {number} format_version
 * @property {Track} track
 * @property {Line} line
 * @property {Spot[]} grid
 * @property {string} car_name
 * @property {Point[]} outline_m x forward and y left.
 * @property {number} laps
 * @property {number} frame_rate_hz
 * @property {number} frame_count
 * @property {string[]} state_names
 * @property {Entrant[]} cars
 */

/**
 * The fields of `Frame` in race/recording.py, which gives their units.
 * @typedef {"x" | "y" | "heading" | "speed" | "distance" | "long_accel" | "lateral_accel"
 *   | "steer" | "throttle" | "brake" | "rpm" | "slip" | "tyre_temperature" | "tyre_wear" | "fuel"
 *   | "damage" | "target_speed" | "shift" | "look_ahead" | "gear" | "lap" | "state" | "watching"
 * } ChannelName
 */

/** @typedef {Record<ChannelName, number>} CarState */

/**
 * The past of every car, as far as drawing needs it. Cars count from 0.
 * @typedef {object} History
 * @property {number} rateHz
 * @property {(name: ChannelName, car: number, frame: number) => number} value
 */

/**
 * One instant to draw.
 * @typedef {object} Moment
 * @property {number} timeS
 * @property {CarState[]} cars
 * @property {History} history
 * @property {number[]} places Each car's place in the race, from 1.
 * @property {number} chosen
 */

export {};
