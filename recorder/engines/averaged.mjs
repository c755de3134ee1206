// Draws a fixed time behind a moving average of the offset between the two clocks.
//   snapscope tune session.ron --engine-command "node averaged.mjs"
import { createInterface } from "node:readline";

/** @typedef {{ sent: number, pos: number[] }} Sample */
/** @type {Map<number | string, Sample[]>} */
const buffers = new Map();
/** @type {number | undefined} */
let offset;
const settings = { delay: 0.1, weight: 0.02 };

/** @param {object} line */
const write = (line) => console.log(JSON.stringify(line));

/** @param {Sample[]} samples @param {number} clock */
function position(samples, clock) {
  while (samples[1] && samples[1].sent <= clock) samples.shift();
  const [from, to] = samples;
  if (!from || !to || clock <= from.sent) return from?.pos;
  const share = (clock - from.sent) / (to.sent - from.sent);
  return from.pos.map((start, axis) => start + ((to.pos[axis] ?? start) - start) * share);
}

write({ version: 1, header: { engine: "js-averaged" } });
write({ Tunable: { at: 0, key: "delay", value: settings.delay, min: 0, max: 0.5, unit: "s" } });
write({ Tunable: { at: 0, key: "weight", value: settings.weight, min: 0, max: 0.2 } });

for await (const line of createInterface({ input: process.stdin })) {
  const { header, Snapshot, Despawn, Setting, Frame } = JSON.parse(line);
  if (header) Object.assign(settings, header.settings);
  if (Setting) Object.assign(settings, { [Setting.key]: Setting.value });
  if (Despawn) buffers.delete(Despawn.id);
  if (Snapshot) {
    const { at, sent, entities = [] } = Snapshot;
    offset = offset === undefined ? at - sent : offset + settings.weight * (at - sent - offset);
    for (const { id, pos } of entities) {
      const samples = buffers.get(id) ?? [];
      const isNewest = sent > (samples.at(-1)?.sent ?? -Infinity);
      if (pos && isNewest) buffers.set(id, [...samples, { sent, pos }]);
    }
  }
  if (Frame && offset !== undefined) {
    const clock = (Frame.clock = Frame.at - offset - settings.delay);
    Frame.entities = [...buffers].map(([id, samples]) => ({ id, pos: position(samples, clock) }));
  }
  if (Frame) write({ Frame });
}
