"""Draws a fixed time behind the first snapshot, as snapscope's `fixed` does.

snapscope tune session.ron --engine-command "python3 fixed.py"
"""

import json
import sys
from bisect import insort
from typing import Any

Sample = tuple[float, list[float], bool]  # Its stamp, its position, and whether it is a teleport.


def position(samples: list[Sample], clock: float) -> list[float]:
    while len(samples) > 1 and samples[1][0] <= clock:
        samples.pop(0)
    start, here, _ = samples[0]
    if len(samples) == 1 or clock <= start or samples[1][2]:
        return here
    end, there, _ = samples[1]
    return [a + (b - a) * (clock - start) / (end - start) for a, b in zip(here, there)]


header = json.loads(sys.stdin.buffer.readline())["header"]
settings: dict[str, float] = {"delay": 0.1} | header["settings"]
print(json.dumps({"version": 1, "header": {"engine": "python-fixed"}}))
delay = {"at": 0, "key": "delay", "value": 0.1, "min": 0, "max": 0.5, "unit": "s"}
print(json.dumps({"Tunable": delay}))

offset: float | None = header.get("first_offset")  # Given when the input starts in mid-game.
buffers: dict[int | str, list[Sample]] = {}
for line in sys.stdin.buffer:
    message: dict[str, dict[str, Any]] = json.loads(line)
    [(name, event)] = message.items()
    if name == "Snapshot":
        sent = event["sent"]
        offset = event["at"] - sent if offset is None else offset
        for state in event.get("entities", []):
            samples = buffers.setdefault(state["id"], [])
            pos = state.get("pos") or (samples[-1][1] if samples else None)
            if pos and all(sample[0] != sent for sample in samples):
                insort(samples, (sent, pos, state.get("teleport", False)))
    elif name == "Despawn":
        buffers.pop(event["id"], None)
    elif name == "Setting":
        settings[event["key"]] = event["value"]
    elif name == "Frame":
        if offset is not None:
            clock = event["clock"] = event["at"] - offset - settings["delay"]
            drawn = ((key, samples) for key, samples in buffers.items() if samples)
            event["entities"] = [{"id": key, "pos": position(s, clock)} for key, s in drawn]
        print(json.dumps({"Frame": event}))
