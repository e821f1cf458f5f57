"""Fails unless two JSON files hold exactly the same plan."""

import json
import sys
from pathlib import Path


def plan_in(path: str) -> object:
    plan = json.loads(Path(path).read_text())
    return plan["energy"], plan["miss"], [{"roll": 0} | maneuver for maneuver in plan["maneuvers"]]


first, second = map(plan_in, sys.argv[1:])
if first != second:
    sys.exit(f"the plans differ:\n{first}\n{second}")
