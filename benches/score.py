#!/usr/bin/env python3
"""Has the referee judge any planner's plans, or fly any pilot. It prints one JSON summary."""

import argparse
import json
import sys
from pathlib import Path

from referee import loop, plans, problems


def score_plans(arguments: argparse.Namespace, vehicle: problems.Record | None) -> None:
    scenarios = problems.read(arguments.problems, arguments.tolerance)
    answers = [json.loads(line) for line in arguments.plans.read_text().splitlines() if line.strip()]
    if len(scenarios) != len(answers):
        sys.exit(f"{len(scenarios)} problems, but {len(answers)} plans")
    verdicts = [plans.judge(vehicle, *pair) for pair in zip(scenarios, answers, strict=True)]
    print(json.dumps(plans.summarise(verdicts)))
    sys.exit("\n".join(plans.false_claims(verdicts)) or None)


def score_pilot(arguments: argparse.Namespace, vehicle: problems.Record | None) -> None:
    goal = {"tolerance": arguments.tolerance} if arguments.tolerance else {}
    scenario = loop.changed(problems.load(arguments.scenario), goal, dict(arguments.set))
    outcomes = loop.fly_all(vehicle, scenario, arguments.command, arguments.runs, arguments.seed)
    print(json.dumps(loop.summarise(outcomes)))


def disturbance(text: str) -> tuple[str, float]:
    name, value = text.split("=")
    if name not in loop.DISTURBANCES:
        raise argparse.ArgumentTypeError(f"the disturbances are {', '.join(loop.DISTURBANCES)}")
    return name, float(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks = parser.add_subparsers(required=True)

    planned = tasks.add_parser("plans", help="fly plans, and fail on a false claim")
    planned.add_argument("problems", type=Path, help="a problem table or a scenario")
    planned.add_argument("plans", type=Path, help="a line of JSON for each problem, as from `orni plan --json`")
    planned.add_argument("--tolerance", type=float, default=problems.TOLERANCE, help="for a table's goals (m)")
    planned.set_defaults(task=score_plans)

    piloted = tasks.add_parser("pilot", help="fly a program that speaks as `orni pilot` does")
    piloted.add_argument("scenario", type=Path)
    piloted.add_argument("command", nargs="+", help="the program and its options, after --")
    piloted.add_argument("--runs", type=int, default=200)
    piloted.add_argument("--seed", type=int, default=0)
    piloted.add_argument("--set", type=disturbance, action="append", default=[], help="a disturbance, as gust=0.1")
    piloted.add_argument("--tolerance", type=float, help="in place of the goal's (m)")
    piloted.set_defaults(task=score_pilot)

    for task in (planned, piloted):
        task.add_argument("--vehicle", type=Path, help="an averaged vehicle's file (default: the published model)")
    arguments = parser.parse_args()
    arguments.task(arguments, arguments.vehicle and problems.load(arguments.vehicle))


if __name__ == "__main__":
    main()
