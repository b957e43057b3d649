"""A Muyu worker: it reads one call a line, and writes one answer a line."""

import json
import statistics
import sys


def describe(numbers: list[float]) -> dict[str, float]:
    return {
        "count": len(numbers),
        "mean": statistics.mean(numbers),
        "median": statistics.median(numbers),
        "stdev": statistics.pstdev(numbers),
        "min": min(numbers),
        "max": max(numbers),
    }


TOOLS = {"describe": describe}

# Bytes, because the lines are UTF-8 whatever the system's code page is.
for line in sys.stdin.buffer:
    request = json.loads(line)
    reply = {"call": request["call"]}
    try:
        reply["data"] = TOOLS[request["tool"]](**request["args"])
    except (TypeError, ValueError) as error:
        reply["error"] = str(error)
    print(json.dumps(reply), flush=True)
