// The game's client, for Node.
// Its one argument is JSON: {server, viewer, seconds, roomName, mode, sim, lateMs}, and the server's join options.
// `lateMs` is how long after its frame's time each callback runs, as in a browser.

import { setTimeout as sleep } from "node:timers/promises";

import { Client, Predict } from "@colyseus/sdk";
import WebSocket from "ws";

import { recordColyseus } from "../../clients/snapscope-colyseus.mjs";
import { move } from "./rules.mjs";

const FRAME_MS = 1000 / 60;
const TELEPORT_M = 2;
const TURN_RADIANS_PER_INPUT = 0.02;

const {
  server,
  viewer,
  seconds,
  roomName = "arena",
  mode = "lerp",
  sim,
  lateMs = 0,
  ...joinOptions
} = JSON.parse(process.argv[2]);
const room = await new Client(`ws://${server}`).create(roomName, joinOptions);
room.reconnection.minUptime = 0;
const predict = Predict.get(room, { mode, delay: 100, snap: TELEPORT_M });
const camera = { pos: [0, 0, 10] };

const recorder = recordColyseus(room, { predict, camera: () => camera, units_per_metre: 1 });
recorder.connect(`ws://${viewer}`, { WebSocket });

for (const kind of ["drones", "shots"]) predict.attachAll(kind, { x: mode, y: mode });
const player = roomName === "arena" ? await predictPlayer() : undefined;

async function predictPlayer() {
  while (!room.state.players?.has(room.sessionId)) await sleep(FRAME_MS);
  const me = room.state.players.get(room.sessionId);
  const input = room.input();
  if (sim) {
    predict.sim({
      input,
      world: { me },
      step: ({ dt }, world, steering) => move(world.me, steering, dt),
    });
  } else {
    predict.reconciler(me, { input, step: ({ dt }, state, steering) => move(state, steering, dt) });
  }
  return { me, input };
}

function drawFrame() {
  const steps = predict.tick(performance.now() - lateMs);
  for (const drone of room.state.drones?.values() ?? []) predict.read(drone, ["x", "y"]);
  for (const shot of room.state.shots ?? []) draw(shot);
  if (!player) return;
  const { me, input } = player;
  for (let i = 0; i < steps; i++) {
    input.data.heading = input.sentCount * TURN_RADIANS_PER_INPUT;
    input.send();
  }
  draw(me);
}

function draw(body) {
  return [predict.value(body, "x"), predict.value(body, "y")];
}

const frames = setInterval(drawFrame, FRAME_MS);
await sleep(seconds * 1000);
clearInterval(frames);
await room.leave();
if (recorder.lastError) throw new Error(recorder.lastError);
