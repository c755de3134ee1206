// A Colyseus server on loopback, in which drones fly in circles. It prints its port.
//
// The join option `pushes` has it shove the player once a second. Half-way through a test, `teleports`
// moves the drones across their circle, and `drops` cuts the connection.
// The room `plain` defines no input, and so has no stamps. Nor has `walk`, where one drone walks and rests.

import { createServer } from "node:http";

import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import WebSocket from "ws";

import { move, TICK_RATE } from "./rules.mjs";

// Colyseus expects Node 22's.
globalThis.WebSocket ??= WebSocket;

const DRONES = 3;
const RADIUS_M = 5;
const PUSH_M = 1.5;
const HALF_WAY_MS = 4000;
const SHOT_LIFE_MS = 1500;
const WALK_MS = 1500;
const REST_MS = 1000;

const Body = schema({ x: t.float64().default(0), y: t.float64().default(0) }, "Body");
const Arena = schema({ players: t.map(Body), drones: t.map(Body), shots: t.array(Body) }, "Arena");
const Steering = schema({ heading: t.float64() }, "Steering");

class PlainRoom extends Room {
  state = new Arena();
  startAngle = 0;

  onCreate() {
    for (let i = 0; i < DRONES; i++) this.state.drones.set(`drone${i}`, new Body());
    this.clock.setInterval(() => {
      this.state.shots.shift();
      this.state.shots.push(new Body());
    }, SHOT_LIFE_MS);
    this.setTimestep((elapsedMs) => this.update(elapsedMs / 1000), 1000 / TICK_RATE);
  }

  update(dt) {
    for (const [index, drone] of [...this.state.drones.values()].entries()) {
      const angle = this.startAngle + this.clock.elapsedTime / 1000 + index;
      drone.assign({ x: RADIUS_M * Math.cos(angle), y: RADIUS_M * Math.sin(angle) });
    }
    for (const shot of this.state.shots) move(shot, { heading: 1 }, dt);
  }
}

class ArenaRoom extends PlainRoom {
  inputs = this.defineInput(Steering, { tickRate: TICK_RATE });

  onJoin(client, { pushes, teleports, drops }) {
    const player = new Body();
    this.state.players.set(client.sessionId, player);
    if (pushes) this.clock.setInterval(() => (player.x += PUSH_M), 1000);
    if (teleports) this.clock.setTimeout(() => (this.startAngle = Math.PI), HALF_WAY_MS);
    if (drops) this.clock.setTimeout(() => client.ref.terminate(), HALF_WAY_MS);
  }

  async onDrop(client) {
    await this.allowReconnection(client, 10);
  }

  onLeave({ sessionId }) {
    this.state.players.delete(sessionId);
  }

  update(dt) {
    super.update(dt);
    for (const [sessionId, player] of this.state.players) {
      for (const input of this.inputs.get(sessionId)) move(player, input, 1 / TICK_RATE);
    }
  }
}

class WalkRoom extends Room {
  state = new Arena();

  onCreate() {
    const walker = new Body();
    this.state.drones.set("walker", walker);
    this.setTimestep((elapsedMs) => {
      const isWalking = this.clock.elapsedTime % (WALK_MS + REST_MS) < WALK_MS;
      if (isWalking) move(walker, { heading: 0 }, elapsedMs / 1000);
    }, 1000 / TICK_RATE);
  }
}

const http = createServer();
const transport = new WebSocketTransport({ server: http });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("plain", PlainRoom);
server.define("walk", WalkRoom);
server.define("arena", ArenaRoom);
await server.listen(0, "127.0.0.1");
console.log(`127.0.0.1:${http.address().port}`);
