"""Prints each turn's end, and misses none when the stream breaks. Run `eval "$(muyu env)"` first."""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request

cursor: int = int(sys.argv[1]) if len(sys.argv) > 1 else 0
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
while True:
    request = urllib.request.Request(
        f"{os.environ['MUYU_URL']}/api/events?type=turn.finished&after={cursor}",
        headers={"Authorization": f"Bearer {os.environ['MUYU_TOKEN']}"},
    )
    try:
        with direct.open(request) as stream:
            for line in stream:
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    event = json.loads(line[6:])
                    cursor = event["seq"]
                    print(cursor, event["type"], flush=True)
    except urllib.error.HTTPError as refusal:
        sys.exit(refusal.read().decode())
    except (OSError, http.client.HTTPException):
        time.sleep(0.5)
