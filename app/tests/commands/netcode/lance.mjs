// A real Lance server and client on loopback. Arguments: the sync strategy, and the folder of the tools.

import { createServer } from "node:http";
import { createRequire } from "node:module";

const [sync, tools] = process.argv.slice(2);
const require = createRequire(`${tools}/`);
globalThis.self = globalThis;
globalThis.WebSocket = require("ws");
const serverSide = require("lance-gg");
const clientSide = require("lance-gg/dist/client/lance-gg.js");

/** Each side has a build of the library to itself, and so classes of its own. */
function newGame({ DynamicObject, GameEngine, SimplePhysicsEngine }, options) {
  class Ship extends DynamicObject {
    syncTo(other) {
      super.syncTo(other);
    }
  }
  class Game extends GameEngine {
    registerClasses(serializer) {
      serializer.registerClass(Ship);
    }
  }
  const game = new Game({ traceLevel: 1000, ...options });
  game.physicsEngine = new SimplePhysicsEngine({
    gameEngine: game,
    collisions: { type: "bruteForce", collisionDistance: 0.001, autoResolve: false },
  });
  return { game, Ship };
}

const http = createServer();
await new Promise((resolve) => http.listen(0, "127.0.0.1", resolve));
const { game: world, Ship } = newGame(serverSide);
new serverSide.ServerEngine(require("socket.io")(http), world, { timeoutInterval: 0 }).start();

// The ships steer on the server alone, so that the client always has something to correct.
const ships = [0, 40].map((x) => {
  const position = new serverSide.TwoVector(x, 0);
  return world.addObjectToWorld(new Ship(world, null, { position }));
});
world.on("preStep", ({ step }) => {
  for (const [index, ship] of ships.entries()) {
    const heading = step / (30 + 20 * index);
    ship.velocity.set(0.1 * Math.cos(heading), 0.1 * Math.sin(heading));
  }
});

const { game } = newGame(clientSide, { clientIDSpace: 1_000_000 });
const serverURL = `http://127.0.0.1:${http.address().port}`;
const options = { autoConnect: false, serverURL, syncOptions: { sync } };
const client = new clientSide.ClientEngine(game, options, clientSide.Renderer);
globalThis.clientEngine = client;
await import("./sample.mjs");
void client.start();
await client.connect({ transports: ["websocket"] });

let lastMs = performance.now();
setInterval(() => {
  const nowMs = performance.now();
  client.renderer.draw(nowMs, nowMs - lastMs);
  lastMs = nowMs;
}, 1000 / 60);
