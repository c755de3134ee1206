// Attaches snapscope to @geckos.io/snapshot-interpolation 1.1. MIT OR Apache-2.0.

import { Recorder } from "./snapscope.mjs";

/** @import { Drawn, Header, Options, Rotation, Value, Vector } from "./snapscope.mjs" */

/**
 * @typedef {object} GeckosOptions
 * @property {(entity: any) => {pos: Vector, rot?: Rotation}} [pose] Reads an entity of yours. The
 *   default takes `x`, `y`, `z` and a quaternion `q`.
 * @property {string} [deep] Which list to follow, if your state holds several. The default is the first.
 */

/** @type {NonNullable<GeckosOptions["pose"]>} */
const usualPose = ({ x = 0, y = 0, z = 0, q }) => ({ pos: [x, y, z], rot: q });

/**
 * Records every snapshot added to `interpolation` and every result of its `calcInterpolation`, and
 * lets a viewer change its settings. Call it before the first snapshot.
 *
 * @param {any} interpolation A `SnapshotInterpolation`.
 * @param {Header & Omit<Options, "clock"> & GeckosOptions} [options]
 */
export function recordGeckos(interpolation, { pose = usualPose, deep, ...options } = {}) {
  let library = interpolation.constructor;
  while (Object.getPrototypeOf(library).Now) library = Object.getPrototypeOf(library);

  const { vault, interpolationBuffer } = interpolation;
  /** @returns {Record<string, Value>} */
  const readSettings = () => ({
    interpolation_buffer_ms: interpolationBuffer.get(),
    auto_correct_time_offset: interpolation.config.autoCorrectTimeOffset === true,
    vault_size: vault.getMaxSize(),
  });
  const settings = readSettings();
  const recorder = new Recorder({
    engine: "geckos",
    arrival_time: "socket",
    ...options,
    settings,
    clock: () => library.Now() / 1000,
  });

  /** @param {string} key @param {object} limits @param {(value: any) => void} apply */
  const declare = (key, limits, apply) =>
    recorder.tunable(key, settings[key] ?? 0, limits, (value) => apply((settings[key] = value)));
  declare("interpolation_buffer_ms", { min: 0, max: 5000, unit: "ms" }, interpolationBuffer.set);
  declare("vault_size", { min: 1, max: 10_000, integer: true }, (size) => vault.setMaxSize(size));
  declare("auto_correct_time_offset", {}, (on) => {
    interpolation.config.autoCorrectTimeOffset = on;
  });

  /**
   * Wraps a method. The library's clock stands still during the call, so that the recorded time is
   * the very millisecond that it used.
   * @param {string} name
   * @param {(at: number, result: any, ...parameters: any[]) => void} record
   */
  function observe(name, record) {
    const method = interpolation[name];
    interpolation[name] = (/** @type {any[]} */ ...parameters) => {
      recorder.guard(recordChangedSettings);
      const { Now } = library;
      const nowMs = library.Now();
      library.Now = () => nowMs;
      try {
        const result = method.apply(interpolation, parameters);
        recorder.guard(() => record(recorder.now(), result, ...parameters));
        return result;
      } finally {
        library.Now = Now;
      }
    };
  }

  function recordChangedSettings() {
    for (const [key, value] of Object.entries(readSettings())) {
      if (value !== settings[key]) recorder.setting(key, (settings[key] = value));
    }
  }

  /** @param {any[]} entities @returns {Drawn[]} */
  const poses = (entities) => entities.map((entity) => ({ id: entity.id, ...pose(entity) }));

  observe("addSnapshot", (at, _, { time, state }) => {
    if (!Array.isArray(state)) deep ??= Object.keys(state)[0];
    const entities = Array.isArray(state) ? state : (state[deep ?? ""] ?? []);
    recorder.snapshot({ at, sent: time / 1000, entities: poses(entities) });
  });

  /** @type {Drawn[]} */
  let drawn = [];
  observe("calcInterpolation", (at, result, _, list) => {
    if (vault.size === 0 || (list && list !== deep)) return;
    if (result) {
      const present = new Set(result.state.map((/** @type {Drawn} */ entity) => entity.id));
      for (const { id } of drawn) if (!present.has(id)) recorder.event("Despawn", { at, id });
      drawn = poses(result.state);
    }
    // With no result a game has nothing to move its entities to, so they stay as they were.
    for (const entity of drawn) entity.mode = result ? "interpolated" : "held";
    const delayMs = interpolationBuffer.get();
    const clock = (library.Now() - interpolation.timeOffset - delayMs) / 1000;
    recorder.frame({ at, clock, buffered: vault.size, delay: delayMs / 1000, entities: drawn });
  });

  return recorder;
}
