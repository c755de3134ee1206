// Plays the scripts of main.rs with the JavaScript recorder.
// FROZEN: it is written against the release. Test new calls in a new driver.

import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { Recorder } from "../../clients/snapscope.mjs";

function scenario() {
  const r = new Recorder({
    game: "arena",
    engine: "fixed",
    up: "y",
    arrival_time: "socket",
    send_rate: 20,
    tick_rate: 60,
    units_per_metre: 0.5,
  });
  r.setting("delay", 0.1, 0);
  r.setting("extrapolate", true, 0);
  r.setting("curve", "hermite", 0);
  r.event("Spawn", { at: 0.01, id: 7, name: "Zoë", kind: "car", owned: true });
  const state = {
    id: 7,
    pos: { x: 1234.5, y: 0.1 + 0.2, z: -1e-9 },
    rot: { x: 0, y: 0.6, z: 0, w: 0.8 },
    scale: new Float32Array([1, 2, 3]),
    vel: [-4, 5, 6],
    spin: [7, 8, 9],
    teleport: true,
    origin: 511.5,
    parent: 8,
    generation: 2,
  };
  r.snapshot({
    at: 0.0731,
    sent: 1766660000.123456,
    seq: 2n ** 64n - 1n,
    tick: 3,
    stream: 2,
    polled: 0.08,
    bytes: 1200,
    entities: [state, { id: -(2n ** 63n) }],
  });
  const rot = [0, 0, 0, 1];
  const pose = { id: 7, pos: [Math.fround(0.2), 0, 2], rot, scale: [1, 1, 1], raw: [0.25, 0, 2] };
  r.frame({
    at: 0.0833,
    dt: 1 / 60,
    clock: 511.96,
    rate: 1.02,
    buffered: 3,
    delay: 0.1,
    camera: { pos: [0, 1.5, -4], rot },
    entities: [{ ...pose, clock: 511.9, mode: "extrapolated" }],
  });
  r.mark('"hitch" \\ \n\t\x1b\x9b 🎮 \ud800', 0.1);
  r.event("Hold", { at: 0.2, id: 7 });
  r.event("Hold", { at: 0.3, id: 7, released: true });
  r.event("Input", { at: 0.4, seq: 9, name: "fire" });
  r.event("Correction", { at: 0.5, id: 7, depth: 4, error: 0.25 });
  r.event("Rtt", { at: 0.6, rtt: 0.045 });
  r.event("Focus", { at: 0.7, focused: false });
  r.event("Despawn", { at: 0.8, id: 7 });
  r.event("Restart", { at: -5, reason: "next map" });
  r.snapshot({ at: -4 });
  return r.clip();
}

function numbers() {
  const r = new Recorder();
  for (const bits of readFileSync(0, "utf8").trim().split("\n")) {
    r.event("Rtt", { at: 0, rtt: Buffer.from(bits, "hex").readDoubleBE() });
  }
  return r.clip();
}

/** @param {Recorder} r @param {number} seq @param {number} length */
function snapshot(r, seq, length) {
  const entities = Array.from({ length }, (_, id) => ({ id, pos: [1 / 3, 2 / 3, 4 / 3] }));
  r.snapshot({ at: seq + 0.5, sent: seq || 0.25, seq, entities });
}

function clip() {
  const r = new Recorder({ memoryBytes: 64 << 10, clock: () => 0 });
  r.guard(() => r.event("Spawn", { at: r.now(), id: 3 }));
  r.setting("delay", 0.1);
  r.snapshot({ sent: 99 });
  r.event("Restart", {});
  r.event("Spawn", { id: 1 });
  r.event("Spawn", { id: 12, name: "kept" });
  r.event("Hold", { id: 1 });
  r.event("Despawn", { id: 1 });
  r.setting("delay", 0.2);
  for (let seq = 0; seq < 2000; seq++) snapshot(r, seq, 1);
  snapshot(r, 2000, 1000);
  return r.clip();
}

/** Plain TCP in the shape of a WebSocket, so that one viewer serves every language's test. */
class Wire extends EventTarget {
  /** @param {string} port */
  constructor(port) {
    super();
    this.socket = connect(Number(port), "127.0.0.1", () => this.dispatchEvent(new Event("open")));
    this.socket.on("data", (data) => this.dispatchEvent(new MessageEvent("message", { data })));
  }

  get bufferedAmount() {
    return this.socket.writableLength;
  }

  /** @param {string} text */
  send(text) {
    this.socket.write(text);
  }

  close() {
    this.socket.destroy();
  }
}

async function live() {
  const r = new Recorder({ memoryBytes: 64 << 10 });
  let go = false;
  r.tunable("delay", 0.1, { min: 0, max: 0.5 }, () => {});
  r.tunable("slots", 8, { min: 1, max: 32, integer: true }, () => {});
  r.tunable("curve", "line", { choices: ["line", 'a "b" é'] }, () => {});
  r.tunable("faulty", false, {}, () => JSON.parse("!"));
  r.tunable("go", false, {}, (value) => (go = value));
  r.connect(process.argv[3], { token: "secret", WebSocket: Wire });
  while (!go) await sleep(1);
  for (let seq = 0; seq < 10000; seq++) {
    if (seq === 9000) r.setting("midway", 1, 9000);
    snapshot(r, seq, 20);
  }
  r.mark("end", 10000);
  console.log("flooded");
  while (!r.lastError.includes("refused")) await sleep(1);
  r.close();
  return `${r.dropped} ${r.lastError.replace("Error: ", "")}`;
}

/** @type {Record<string, () => string | Promise<string>>} */
const scripts = { scenario, numbers, clip, live, half: () => (0.5).toLocaleString() };
process.stdout.write((await scripts[process.argv[2] ?? ""]?.()) ?? "");
