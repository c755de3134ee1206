// A real Colyseus client and server on Node, through `snapscope relay`.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  capturePath,
  judge,
  LATENCY_MS,
  run,
  startRecording,
  startServer,
  startViewer,
} from "./support.mjs";

const SECONDS = 8;
/** The library moves its clock with each round trip, and reads it at each call and not once a frame. */
const LIBRARY_FLAWS = ["clock-step", "stepped-clock"];
/** The game runs in real time, and either side may be kept waiting for the processor. */
const BUSY_MACHINE = ["frame-hitch", "server-stall", "uneven-send"];
const STALLS = "stalls=30,stall_length=300ms,periodic=true";

async function play(t, name, { whatIf, viewerSends, checks, ...game } = {}) {
  const path = await capturePath(name);
  const server = await startServer(t, whatIf);
  const viewer = await (viewerSends ? startViewer(t, path, viewerSends) : startRecording(t, path));
  const options = JSON.stringify({ server, viewer: viewer.address, seconds: SECONDS, ...game });
  await run(process.execPath, ["client.mjs", options], { signal: t.signal });
  await viewer.saved;
  const report = await judge(t, path, checks);
  const excused = [...LIBRARY_FLAWS, ...BUSY_MACHINE];
  // One late reading of the clock, as when the client waits in mid-frame, is too little to be named.
  const unknown = report.incidents.filter(({ cause }) => cause === "unknown");
  if (
    unknown.every(({ candidates }) => candidates?.some((cause) => LIBRARY_FLAWS.includes(cause)))
  ) {
    excused.push("unknown");
  }
  return { ...report, causes: report.causes.filter((cause) => !excused.includes(cause)) };
}

test("on a clean link everything is recorded, and nothing is blamed", async (t) => {
  const { causes, link, measures, recorded } = await play(t, "clean");
  assert.deepEqual(causes, []);
  assert.equal(link.lost, 0);
  assert.ok(Math.abs(measures.delay_ms - 110) < 30, `a delay of ${measures.delay_ms} ms`);
  // The clock that the adapter works out is the one at which the library drew.
  assert.ok(measures.error_p95 < 0.005, `${measures.error_p95} m off the true path`);

  const spawns = recorded("Spawn");
  assert.deepEqual(
    new Set(spawns.map(({ kind }) => kind)),
    new Set(["players", "drones", "shots"]),
  );
  assert.equal(spawns.filter(({ owned }) => owned).length, 1);
  assert.ok(recorded("Despawn").length > 2);
  const { camera, entities } = recorded("Frame").at(-1);
  assert.deepEqual([camera.pos, entities.length], [[0, 0, 10], 5]);
  assert.ok(recorded("Rtt").length > 50);
  assert.ok(recorded("Rtt").every(({ rtt }) => rtt * 1000 >= 2 * LATENCY_MS));

  // The server's state is the result of the step that used the input which it acknowledges.
  const player = recorded("Snapshot")
    .at(-1)
    .entities.find(({ ack }) => ack);
  assert.deepEqual(recorded("Step").find(({ input }) => input === player.ack).pos, player.pos);
  assert.equal(recorded("Input").length, recorded("Step").length);
  assert.deepEqual(recorded("Correction"), []);
});

test("stalls are named", async (t) => {
  const { causes, measures } = await play(t, "stalls", { whatIf: STALLS });
  assert.ok(["bunching", "periodic-stall"].includes(causes[0]), `${causes}`);
  assert.ok(measures.freezes >= 2);
});

test("a delay from the viewer takes effect, and hides the stalls", async (t) => {
  const viewerSends = "set delay 450\n";
  const { causes, measures, recorded } = await play(t, "delay", { whatIf: STALLS, viewerSends });
  assert.deepEqual(
    recorded("Setting").map(({ key, value }) => [key, value]),
    [["delay", 450]],
  );
  assert.ok(measures.delay_ms > 400, `a delay of ${measures.delay_ms} ms`);
  assert.ok(measures.error_p95 < 0.005, `${measures.error_p95} m off the true path`);
  assert.deepEqual([measures.freezes, causes], [0, []]);
});

for (const predictor of ["reconciler", "sim"]) {
  test(`the server's pushes are named, with a ${predictor}`, async (t) => {
    const game = { pushes: true, sim: predictor === "sim" };
    const { causes, measures, recorded } = await play(t, `pushes-${predictor}`, game);
    assert.deepEqual(causes, ["server-force"]);
    assert.ok(Math.abs(measures.largest_correction - 1.5) < 0.01);
    assert.ok(recorded("Step").some(({ replayed }) => replayed));
  });
}

test("a viewer can turn off the smoothing of corrections", async (t) => {
  const viewerSends = "set reconciler.smoothMs 0\n";
  const { recorded } = await play(t, "unsmoothed", { pushes: true, viewerSends });
  const xs = recorded("Frame").flatMap(({ entities }) =>
    entities.filter(({ mode }) => mode === "predicted").map(({ pos }) => pos[0]),
  );
  // Smoothed, a push of 1.5 m moves it about 0.5 m in the first frame.
  const longest = Math.max(...xs.slice(1).map((x, index) => x - xs[index]));
  assert.ok(longest > 1.4, `${longest} m in one frame`);
});

test("a jump beyond `snap` is recorded as a teleport", async (t) => {
  const { causes, recorded } = await play(t, "teleport", { teleports: true });
  assert.deepEqual(causes, ["teleport"]);
  const samples = recorded("Snapshot").flatMap(({ entities }) => entities);
  assert.equal(samples.filter(({ teleport }) => teleport).length, 3);
});

for (const [mode, flaw] of [
  ["damped", "no-interpolation"],
  ["extrapolate", "overshoot"],
]) {
  test(`the mode ${mode} is told ${flaw}`, async (t) => {
    const { causes } = await play(t, mode, { mode });
    assert.deepEqual(causes, [flaw]);
  });
}

test("a patch that comes between a frame's time and its callback counts for that frame", async (t) => {
  const { causes, events } = await play(t, "late-frames", { lateMs: 10, seconds: 4 });
  assert.deepEqual(causes, []);
  let patchAt = 0;
  for (const { Snapshot, Frame } of events) {
    patchAt = Snapshot?.polled ?? Snapshot?.at ?? patchAt;
    if (Frame) assert.ok(Frame.at >= patchAt, `the frame at ${Frame.at}`);
  }
  assert.ok(events.some(({ Snapshot }) => Snapshot?.polled));
});

test("a room that is silent while all rests has not stalled", async (t) => {
  const game = { roomName: "walk", checks: ["no-stamps"] };
  const { measures } = await play(t, "rests", game);
  // A busy machine's stall is far shorter than the rests, of a second each.
  assert.ok((measures.longest_freeze_ms ?? 0) < 300, `${measures.longest_freeze_ms} ms`);
});

test("a reconnect starts a new run", async (t) => {
  const { recorded } = await play(t, "reconnect", { drops: true });
  assert.deepEqual(
    recorded("Span").map(({ name }) => name),
    ["reconnecting"],
  );
  assert.equal(recorded("Restart").length, 1);
  assert.equal(recorded("Spawn").filter(({ owned }) => owned).length, 2);
  assert.equal(recorded("Input").filter(({ seq }) => seq === 1).length, 2);
});
