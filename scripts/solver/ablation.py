#!/usr/bin/env python3
"""Measures what equality saturation earns, and what is lost without each rewrite rule.

Each line of a FILE is a JSON object with a `claim` or an `expr`, and perhaps `assume` and `ints`,
as for `dimsat prove --batch`. Z3 is off, so the figures are the same on every machine.

decided   claims that `prove` decides
quick     claims that `proves` proves
readable  operations in what `simplify` makes of the expressions, the claims and their two sides
cheapest  operations in what `cheapest` makes of the expressions
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

import dimsat

COLUMNS = ["decided", "quick", "readable", "cheapest"]
OPERATIONS = dimsat.Costs()
Query = dict[str, Any]


def measure(query: Query, without: str = "", **budgets: int) -> tuple[Counter[str], set[str]]:
    """The figures for one query, and the rules that fired on it."""
    solver = dimsat.Solver(smt_rlimit=0, **budgets)
    if without:
        solver.remove_rule(without)
    for name in query.get("ints", []):
        solver.symbol(name, signed=True)
    for fact in query.get("assume", []):
        solver.assume(fact)
    figures: Counter[str] = Counter()
    written = solver.parse_expr(query.get("claim") or query["expr"])
    if "claim" in query:
        with solver.scope():
            figures["quick"] = solver.proves(query["claim"])
        with solver.scope():
            figures["decided"] = solver.prove(query["claim"]).outcome != "unknown"
    else:
        figures["cheapest"] = OPERATIONS.of(solver.cheapest(written))
    for part in [written, *written.operands] if "claim" in query else [written]:
        figures["readable"] += OPERATIONS.of(solver.simplify(part.portable()))
    return figures, {rule for rule, merges in solver.rule_firings().items() if merges > 0}


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    lines = [line for path in parser.parse_args().files for line in path.read_text().splitlines()]
    queries = [json.loads(line) for line in lines if line.strip()]
    claims = sum("claim" in query for query in queries)
    print(f"{claims} claims and {len(queries) - claims} expressions\n")

    baseline = [measure(query) for query in queries]
    print_row("Saturation", *COLUMNS)
    for label, results in ("on", baseline), ("off", [measure(q, rewrites=0) for q in queries]):
        print_row(label, *(sum(figures[column] for figures, _ in results) for column in COLUMNS))

    print()
    print_row("Without", "fires on", *COLUMNS)
    for rule in dimsat.Solver().rule_firings():
        change: Counter[str] = Counter()
        # Where a rule makes no merge, all that its absence can do is to leave more of the budget.
        for query, (figures, fired) in zip(queries, baseline, strict=True):
            if rule in fired:
                change.update(measure(query, without=rule)[0], fired=1)
                change.subtract(figures)
        print_row(
            f"`{rule}`", change["fired"], *(f"{change[c]:+}" if change[c] else "" for c in COLUMNS)
        )


if __name__ == "__main__":
    main()
