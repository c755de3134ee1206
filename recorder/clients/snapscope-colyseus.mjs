// Attaches snapscope to a room of @colyseus/sdk 0.18. MIT OR Apache-2.0.
//
// The manual is docs/colyseus.md.

import { Recorder } from "./snapscope.mjs";

/** @import { Drawn, Frame, Header, Limits, Options, Rotation, State, Vector } from "./snapscope.mjs" */

/**
 * @typedef {object} ColyseusOptions
 * @property {any} [predict] The game's `Predict`, if it has one.
 * @property {(entity: any, key: any) => Partial<Pick<Drawn, "pos" | "rot" | "mode">> | undefined} [drawn]
 *   Where the game has drawn an entity, if that is not what it read from `predict`.
 * @property {() => Frame["camera"]} [camera]
 * @property {(schema: any) => {pos?: Vector, rot?: Rotation} | undefined} [pose] Reads any schema of
 *   the state. One with no position is no entity. The default takes `x`, `y` and `z`.
 * @property {string | null} [clipKey] The `KeyboardEvent.key` that saves a clip. The default is F4.
 */

/**
 * @typedef {{pos: number[], rot?: Rotation}} Pose
 * @typedef {(schema: any) => Pose | undefined} PoseReader
 */

/**
 * @typedef {object} Entity
 * @property {any} schema Its instance in the room's state.
 * @property {number} id
 * @property {string} kind The field of the state that holds it, or its collection.
 * @property {any} key Its key in that collection.
 * @property {Pose} received
 */

const REF_ID = Symbol.for("$refId");
const CHILD_TYPE = Symbol.for("$childType");
const METADATA = /** @type {any} */ (Symbol).metadata ?? Symbol.for("Symbol.metadata");

/** Where `Predict` keeps a tracked field's profile of settings, for which it has no getter. */
const SLOT = { length: 41, profile: 3, refId: 4 };
/** A frame's time that is further than this from the recorder's is on another clock. */
const SAME_CLOCK_S = 1;
/** A patch waits no longer than this for a frame, since a hidden tab has none. */
const LONGEST_WAIT_S = 0.1;

/** @type {[option: string, modes: string[], limits: Limits][]} A profile's settings. */
const SETTINGS = [
  ["delay", ["lerp"], { min: 0, max: 1000, unit: "ms" }],
  ["smoothMs", ["lerp", "damped", "extrapolate"], { min: 0, max: 1000, unit: "ms" }],
  ["maxExtrapolate", ["extrapolate"], { min: 0, max: 1000, unit: "ms" }],
  ["tickInterval", ["lerp", "extrapolate"], { min: 0, max: 1000, unit: "ms" }],
];

/** @type {Record<string, Drawn["mode"]>} By the library's mode. The others show no one moment. */
const MODES = { lerp: "interpolated", extrapolate: "extrapolated", reckon: "extrapolated" };

/** @type {NonNullable<ColyseusOptions["pose"]>} */
const usualPose = ({ x, y, z }) => ({ pos: [x, y, z] });

/**
 * Records a joined room's patches, and what the game draws and predicts from them, until the room
 * is left. It opens no connection: call `connect` on the result for that.
 *
 * @param {any} room A `Room`.
 * @param {Header & Omit<Options, "clock"> & ColyseusOptions} [options]
 */
export function recordColyseus(
  room,
  { predict, drawn, camera, pose = usualPose, clipKey = "F4", ...header } = {},
) {
  const patchMs = room.clock?.patchInterval?.();
  const recorder = new Recorder({
    game: room.name,
    engine: "colyseus",
    arrival_time: "socket",
    changes_only: true,
    send_rate: patchMs ? 1000 / patchMs : undefined,
    ...header,
  });
  const observer = new Observer(room, recorder, {
    drawn,
    camera,
    pose: (schema) => copyPose(pose(schema)),
  });
  recorder.guard(() => observer.attach(predict));

  const onKey = (/** @type {KeyboardEvent} */ { key, repeat }) => {
    if (key === clipKey && !repeat) recorder.download();
  };
  globalThis.document?.addEventListener("keydown", onKey, true);
  recorder.watch(recorder, "close", () => {
    observer.detach();
    globalThis.document?.removeEventListener("keydown", onKey, true);
  });
  room.onLeave(() => recorder.close());
  return recorder;
}

/** Records the room's state as it arrives, and each frame as it ends. */
class Observer {
  /** @type {Map<any, Entity>} By schema. */
  entities = new Map();
  /** @type {number | undefined} The time of the frame that is being drawn. */
  frameAt;
  /** @type {Smoothing | undefined} */
  #smoothing;
  /** @type {Prediction | undefined} */
  #prediction;
  /** @type {number | undefined} */
  #droppedAt;
  #patches = 0;
  /** @type {{at: number, record: (polled: number | undefined) => void}[]} Patches since the last frame. */
  #undrawn = [];
  #rttMs = 0;
  #isAttached = true;

  /**
   * @param {any} room
   * @param {Recorder} recorder
   * @param {Pick<ColyseusOptions, "drawn" | "camera"> & {pose: PoseReader}} game
   */
  constructor(room, recorder, game) {
    this.room = room;
    this.recorder = recorder;
    this.game = game;
  }

  /** @param {any} predict */
  attach(predict) {
    const { room, recorder } = this;
    // Unlike `onStateChange`, this has the time before the game's own callbacks, and the size.
    this.watch(room.serializer, "patch", ({ byteLength }) => {
      const at = recorder.now();
      return () => this.#readPatch(at, byteLength);
    });
    room.onDrop(() => (this.#droppedAt ??= recorder.now()));
    // The server numbers a reconnected client's inputs afresh.
    room.onReconnect(() => {
      this.#recordUndrawn();
      const at = this.#droppedAt;
      if (at !== undefined) recorder.span("reconnecting", recorder.now() - at, { at });
      this.#droppedAt = undefined;
      this.entities = new Map();
      recorder.event("Restart", { reason: "reconnected" });
    });
    // The room has one ping in flight at a time, so one of our own could cancel the game's.
    const ping = room.ping.bind(room);
    room.ping = (/** @type {(rttMs: number) => void} */ callback) =>
      ping((/** @type {number} */ rttMs) => {
        recorder.event("Rtt", { rtt: rttMs / 1000 });
        callback?.(rttMs);
      });

    if (predict) {
      this.#smoothing = new Smoothing(this, predict);
      this.#prediction = new Prediction(this, predict);
      this.watch(predict, "tick", (timeMs) => {
        this.#beginFrame(timeMs);
        // It runs as soon as the game's callback for this frame has returned.
        queueMicrotask(() => this.#endFrame());
      });
    } else if ("requestAnimationFrame" in globalThis) {
      this.#followAnimationFrames();
    }
  }

  detach() {
    this.#isAttached = false;
    this.#recordUndrawn();
  }

  /** As `Recorder.watch`, until the recorder is closed. @type {Recorder["watch"]} */
  watch(object, method, before) {
    this.recorder.watch(object, method, (...parameters) =>
      this.#isAttached ? before(...parameters) : undefined,
    );
  }

  /** @param {number} at @param {number} bytes */
  #readPatch(at, bytes) {
    const { clock, connection } = this.room;
    const before = this.entities;
    const after = findEntities(this.room.state, this.game.pose);
    this.entities = after;

    /** @type {State[]} */
    const entities = [...after.values()].map((entity) => {
      const old = before.get(entity.schema);
      const teleport = (old && this.#smoothing?.isTeleport(entity, old.received)) || undefined;
      return { id: entity.id, ...entity.received, teleport, ack: this.#prediction?.ackOf(entity) };
    });
    // Only a room that defines an input has stamps. A count hides loss, but a WebSocket has none.
    const sent = clock.lastServerTime() / 1000 || undefined;
    const seq = connection.transport.ws && this.#patches++;

    if (at - (this.#undrawn[0]?.at ?? at) > LONGEST_WAIT_S) this.#recordUndrawn();
    const record = (/** @type {number | undefined} */ polled) => {
      for (const { schema, id } of before.values()) {
        if (!after.has(schema)) this.recorder.event("Despawn", { at, id });
      }
      for (const entity of after.values()) {
        if (!before.has(entity.schema)) this.recordSpawn(entity, at);
      }
      this.recorder.snapshot({ at, polled, sent, seq, bytes, entities });
    };
    this.#undrawn.push({ at, record });

    if (clock.rtt() !== this.#rttMs) {
      this.#rttMs = clock.rtt();
      this.recorder.event("Rtt", { at, rtt: this.#rttMs / 1000 });
    }
  }

  /**
   * A browser may handle a patch between a frame's time and its callback. That frame draws it,
   * though it came later, which only `polled` can say. So patches wait for the next frame's time.
   */
  #recordUndrawn(frameAt = Infinity) {
    for (const { at, record } of this.#undrawn.splice(0))
      record(at > frameAt ? frameAt : undefined);
  }

  /** @param {Entity} entity @param {number | undefined} at */
  recordSpawn(entity, at) {
    const { id, kind, key } = entity;
    const owned = this.#prediction?.isOwned(entity) || undefined;
    const name = typeof key === "string" ? key : undefined;
    this.recorder.event("Spawn", { at, id, kind, name, owned });
  }

  #followAnimationFrames() {
    requestAnimationFrame((timeMs) => {
      if (!this.#isAttached) return;
      this.#followAnimationFrames();
      this.recorder.guard(() => this.#beginFrame(timeMs));
      // The game's own callback for this frame may come after this one.
      setTimeout(() => this.#endFrame());
    });
  }

  /** @param {number} timeMs */
  #beginFrame(timeMs) {
    this.#endFrame();
    const now = this.recorder.now();
    this.frameAt = Math.abs(timeMs / 1000 - now) < SAME_CLOCK_S ? timeMs / 1000 : now;
    this.#recordUndrawn(this.frameAt);
    this.#smoothing?.beginFrame();
    this.#prediction?.findReconcilers();
  }

  #endFrame() {
    const at = this.frameAt;
    if (at === undefined) return;
    this.frameAt = undefined;
    this.recorder.guard(() => {
      const entities = [...this.entities.values()].flatMap((entity) => this.#drawn(entity) ?? []);
      const camera = this.game.camera?.();
      this.recorder.frame({ at, ...this.#smoothing?.frameClock, camera, entities });
    });
  }

  /** @param {Entity} entity @returns {Drawn | undefined} */
  #drawn(entity) {
    const library = this.#prediction?.drawn(entity) ?? this.#smoothing?.drawn(entity);
    const final = this.game.drawn?.(entity.schema, entity.key);
    if (!final?.pos) return library;
    return { ...library, id: entity.id, raw: library?.pos, ...final, pos: final.pos };
  }
}

/** Follows what `Predict` does with the entities that it smooths, and offers its settings. */
class Smoothing {
  /** @type {{clock?: number, delay?: number} | undefined} Of the first entity that this frame interpolated. */
  frameClock;
  /** @type {Map<any, {values: Record<string, number>, clock?: number}>} What the game has read in this frame, by schema. */
  #reads = new Map();
  /** @type {any[]} */
  #profiles = [];
  /** @type {Map<string, number>} As last recorded. */
  #settings = new Map();
  #observer;
  #predict;
  /** What the library gives its own debug panel. */
  #core;

  /** @param {Observer} observer @param {any} predict */
  constructor(observer, predict) {
    this.#observer = observer;
    this.#predict = predict;
    this.#core = predict.makeCoreHandle();
    // The library reads the wall clock at each call, so asking it again would give another pose.
    observer.watch(predict, "value", (schema, field) =>
      this.#watchRead(schema, [field], (value) => value),
    );
    observer.watch(predict, "read", (schema, fields) =>
      this.#watchRead(schema, fields, (values, field) => values[field]),
    );
  }

  beginFrame() {
    this.#reads.clear();
    this.frameClock = undefined;
    this.#profiles = this.#core.profiles();
    for (const setting of SETTINGS) this.#recordSetting(...setting);
  }

  /** @param {Entity} entity @returns {Drawn | undefined} */
  drawn({ id, schema }) {
    const read = this.#reads.get(schema);
    const pose = read && this.#observer.game.pose(overlay(schema, read.values));
    if (!pose) return undefined;
    const profile = this.#profileOf(schema);
    if (read.clock !== undefined)
      this.frameClock ??= { clock: read.clock, delay: profile.delay / 1000 };
    return { id, ...pose, clock: read.clock, mode: MODES[profile?.mode] };
  }

  /** Whether the library jumps to an entity's new sample. @param {Entity} entity @param {Pose} before */
  isTeleport({ schema, received }, before) {
    const snap = this.#profileOf(schema)?.snap;
    return snap > 0 && offsets(before.pos, received.pos).some((offset) => Math.abs(offset) > snap);
  }

  /**
   * @param {any} schema
   * @param {string[]} fields
   * @param {(result: any, field: string) => number} valueOf
   */
  #watchRead(schema, fields, valueOf) {
    if (this.#observer.frameAt === undefined) return undefined;
    return (/** @type {any} */ result) => {
      const read = this.#reads.get(schema) ?? { values: {}, clock: this.#renderClock(schema) };
      this.#reads.set(schema, read);
      // The first read goes with the clock. The game may read again later, as to aim.
      for (const field of fields) read.values[field] ??= valueOf(result, field);
    };
  }

  /** The library has no getter, so this is the formula in its `computeLerpRaw`. @param {any} schema */
  #renderClock(schema) {
    const { clock } = this.#predict;
    const profile = this.#profileOf(schema);
    if (profile?.mode !== "lerp" || !clock?.lastServerTime()) return undefined;
    return (clock.serverNow() - profile.delay - clock.smoothedRtt() / 2) / 1000;
  }

  /** That of an entity's `x`, or else of its first tracked field. @param {any} schema */
  #profileOf(schema) {
    const { slotByRef, slotBuf } = this.#predict;
    const slots = slotByRef.get(schema[REF_ID]);
    const start = (slots?.get("x") ?? slots?.values().next().value) * SLOT.length;
    if (slotBuf[start + SLOT.refId] !== schema[REF_ID]) return undefined;
    return this.#profiles.find(({ id }) => id === slotBuf[start + SLOT.profile]);
  }

  /**
   * Each `attachAll` copies the defaults into a profile of its own, which `setDefaults` does not
   * reach. So a setting stands for the first such profile, and for all that have the same value.
   * @param {string} option @param {string[]} modes @param {Limits} limits
   */
  #recordSetting(option, modes, limits) {
    const { recorder, frameAt: at } = this.#observer;
    const using = this.#profiles.filter(({ mode }) => modes.includes(mode));
    const value = (using.find(({ isDefault }) => !isDefault) ?? using[0])?.[option];
    if (value === undefined || value === this.#settings.get(option)) return;
    if (this.#settings.has(option)) {
      recorder.setting(option, value, at);
    } else {
      recorder.tunable(option, /** @type {number} */ (value), { ...limits, at }, (asked) => {
        for (const { id, [option]: old } of this.#core.profiles()) {
          if (old === this.#settings.get(option)) this.#core.setProfile(id, { [option]: asked });
        }
        this.#settings.set(option, asked);
      });
    }
    this.#settings.set(option, value);
  }
}

/**
 * @typedef {object} Predicted An entity that a reconciler or a sim predicts.
 * @property {any} reconciler
 * @property {any} state The reconciler's own copy of its fields.
 * @property {[field: string, key: string][]} keys What `reconciler.value` calls each field.
 * @property {boolean} isOwned A sim's first entity is taken for the player.
 * @property {Map<number, number[]>} unconfirmed Where each input left it, by `seq`.
 */

/** Records the inputs, steps and corrections of `Predict`'s reconcilers. An input's `seq` is its tick. */
class Prediction {
  /** @type {WeakMap<any, Predicted>} By schema. */
  #predicted = new WeakMap();
  /** @type {WeakSet<any>} */
  #known = new WeakSet();
  /** @type {number | undefined} */
  #askedSmoothMs;
  #observer;
  #predict;

  /** @param {Observer} observer @param {any} predict */
  constructor(observer, predict) {
    this.#observer = observer;
    this.#predict = predict;
  }

  findReconcilers() {
    for (const child of this.#predict.driven) {
      if (!child.reconcile) continue;
      child.smoothMs = this.#askedSmoothMs ?? child.smoothMs;
      if (this.#known.has(child)) continue;
      this.#known.add(child);
      this.#watchReconciler(child);
      this.#declareSmoothing(child.smoothMs);
    }
  }

  /** @param {Entity} entity */
  isOwned({ schema }) {
    return this.#predicted.get(schema)?.isOwned;
  }

  /** @param {Entity} entity @returns {number | undefined} */
  ackOf({ schema }) {
    return this.#predicted.get(schema)?.reconciler.input_.lastProcessed || undefined;
  }

  /** @param {Entity} entity @returns {Drawn | undefined} */
  drawn({ id, schema }) {
    const predicted = this.#predicted.get(schema);
    if (!predicted) return undefined;
    const values = predicted.keys.map(([field, key]) => [field, predicted.reconciler.value(key)]);
    const pose = this.#observer.game.pose(overlay(schema, Object.fromEntries(values)));
    return pose && { id, ...pose, mode: "predicted" };
  }

  /** @param {any} reconciler */
  #watchReconciler(reconciler) {
    const observer = this.#observer;
    for (const [index, { source, fields, poseKeys }] of reconciler.boundRegistrations.entries()) {
      /** @type {Predicted} */
      const predicted = {
        reconciler,
        state: reconciler.state ?? reconciler.bindings[index].mirror,
        keys: fields.map((/** @type {string} */ field, /** @type {number} */ i) => [
          field,
          poseKeys[i],
        ]),
        isOwned: index === 0,
        unconfirmed: new Map(),
      };
      this.#predicted.set(source, predicted);
      reconciler.onDisposed(() => {
        if (this.#predicted.get(source) === predicted) this.#predicted.delete(source);
      });
      observer.watch(
        reconciler,
        "runStep",
        (seq, input) => () => this.#recordStep(source, predicted, seq, input),
      );
      observer.watch(reconciler, "reconcile", (seq) =>
        this.#watchReconcile(source, predicted, seq),
      );

      const entity = observer.entities.get(source);
      if (entity && predicted.isOwned) observer.recordSpawn(entity, observer.frameAt);
    }
  }

  /** It holds for later reconcilers too, as after a respawn. @param {number} smoothMs */
  #declareSmoothing(smoothMs) {
    const { recorder, frameAt: at } = this.#observer;
    const limits = { min: 0, max: 1000, unit: "ms", at };
    recorder.tunable(
      "reconciler.smoothMs",
      smoothMs,
      limits,
      (asked) => (this.#askedSmoothMs = asked),
    );
  }

  /** @param {any} schema @param {Predicted} predicted @param {number} seq @param {any} input */
  #recordStep(schema, { reconciler, state, isOwned, unconfirmed }, seq, input) {
    const { recorder, game, frameAt: at } = this.#observer;
    const pos = game.pose(overlay(schema, state))?.pos;
    if (!pos) return;
    const id = schema[REF_ID];
    const { dt, isReplay } = reconciler.stepCtx;
    if (isOwned && !isReplay)
      recorder.event("Input", { at, id, seq, tick: seq, value: JSON.stringify(input) });
    recorder.step({ at, id, tick: seq, pos, dt, input: seq, replayed: isReplay || undefined });
    unconfirmed.set(seq, pos);
  }

  /** @param {any} schema @param {Predicted} predicted @param {number} tick */
  #watchReconcile(schema, { reconciler, unconfirmed }, tick) {
    const { recorder, game, frameAt: at } = this.#observer;
    const predicted = unconfirmed.get(tick);
    const actual = game.pose(schema)?.pos;
    for (const seq of unconfirmed.keys()) if (seq <= tick) unconfirmed.delete(seq);
    if (!predicted || !actual || reconciler.truthMatchesAt(tick)) return;
    const error = Math.hypot(...offsets(predicted, actual));
    const depth = reconciler.pendingCount;
    recorder.event("Correction", { at, id: schema[REF_ID], tick, predicted, actual, error, depth });
  }
}

/**
 * Every schema in the state that has a pose. What is inside one, such as a velocity, is no entity.
 * @param {any} state
 * @param {PoseReader} pose
 */
function findEntities(state, pose) {
  /** @type {Map<any, Entity>} */
  const entities = new Map();
  const seen = new Set();
  /** @param {any} value @param {string} kind @param {any} [key] */
  function visit(value, kind, key) {
    if (value?.[REF_ID] === undefined || seen.has(value)) return;
    seen.add(value);
    const childType = value[CHILD_TYPE];
    if (typeof childType === "string") return;
    if (childType) {
      value.forEach((/** @type {any} */ child, /** @type {any} */ childKey) =>
        visit(child, kind, childKey),
      );
      return;
    }
    const received = pose(value);
    if (received) entities.set(value, { schema: value, id: value[REF_ID], kind, key, received });
    if (received && value !== state) return;
    const fields = value.constructor[METADATA];
    for (const index in fields) {
      const { name } = fields[index];
      // The `position` of one of the `players` goes by that player's kind and key.
      visit(value[name], key === undefined ? name : kind, key);
    }
  }
  visit(state, "state");
  return entities;
}

/** A schema as it would be with these values. @param {any} schema @param {Record<string, unknown>} values */
function overlay(schema, values) {
  return new Proxy(schema, { get: (_, field) => Reflect.get(values, field) ?? schema[field] });
}

/** A copy, since the game's vector may change. @param {any} given @returns {Pose | undefined} */
function copyPose(given) {
  const pos = given?.pos ?? [];
  const [x, y = 0, z = 0] = "x" in pos ? [pos.x, pos.y, pos.z] : pos;
  return typeof x === "number" ? { pos: [x, y, z], rot: given.rot } : undefined;
}

/** @param {number[]} from @param {number[]} to */
function offsets(from, to) {
  return to.map((component, axis) => component - (from[axis] ?? 0));
}
