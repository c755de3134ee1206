// Plays the capture on standard input through geckos.io, and prints each frame's seconds.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../../../recorder/clients/", import.meta.url));
const { SnapshotInterpolation } = require("@geckos.io/snapshot-interpolation");

const interpolation = new SnapshotInterpolation(20);
const entity = ({ id, pos, rot }) => {
  const q = { x: rot[0], y: rot[1], z: rot[2], w: rot[3] };
  return { id, x: pos[0], y: pos[1], z: pos[2], q };
};

for await (const line of createInterface({ input: process.stdin })) {
  const { Snapshot: snapshot, Frame: frame } = JSON.parse(line);
  const nowMs = Math.round((snapshot ?? frame)?.at * 1e3);
  SnapshotInterpolation.Now = () => nowMs;
  if (snapshot) {
    const state = snapshot.entities.map(entity);
    interpolation.snapshot.add({ id: String(snapshot.seq), time: snapshot.sent * 1e3, state });
  } else if (frame) {
    const start = process.cpuUsage();
    const startMs = performance.now();
    interpolation.calcInterpolation("x y z q(quat)");
    const { user, system } = process.cpuUsage(start);
    // CPU time includes the garbage collector's threads, and wall time includes other programs.
    // The lesser is the fairer.
    console.log(Math.min((user + system) / 1e6, (performance.now() - startMs) / 1e3));
  }
}
