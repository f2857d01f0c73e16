"""Generates files to list and read, logs, JSON, and a script that has no filter."""

import json
from datetime import datetime, timedelta

from bench.savings import facts
from bench.savings.facts import Fact
from bench.savings.projects.project import AREAS, NOUNS, VERBS, Project

_INCIDENTS = [
    ("WARNING", "connection pool is at 95% of its size"),
    ("ERROR", "payment gateway timed out after 30 s"),
    ("ERROR", "duplicate key violates constraint orders_pkey"),
]
_IMPORTER = """import json
import logging

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
for row in open("rows.jsonl"):
    record = json.loads(row)
    if record["quantity"]:
        logging.info("imported %s %d with %d items", record["kind"], record["id"], record["quantity"])
    else:
        logging.warning("skipped %s %d: it is empty", record["kind"], record["id"])
"""


def generate_tree(file_count: int, project: Project) -> list[Fact]:
    return _write_files(project, project.generate_paths(file_count, ".py"))


def generate_directory(file_count: int, project: Project) -> list[Fact]:
    return _write_files(project, [f"src/{module}.py" for module in project.generate_module_names(file_count)])


def generate_source_file(function_count: int, project: Project) -> list[Fact]:
    """Write one source file. Every line is a fact, because an edit must quote the line."""
    source = "".join(
        f"def {name}(order):\n    # Agreed in contract {number}.\n    return order.total * {number} // 100\n\n\n"
        for number, name in enumerate(project.generate_names(function_count, VERBS, NOUNS), 101)
    )
    project.write("src/fees.py", source)
    return [facts.make_text_fact(line) for line in source.splitlines() if line]


def generate_server_log(line_count: int, project: Project) -> list[Fact]:
    rng, timestamp, log = project.rng, datetime(2025, 3, 3, 10), []
    incidents = dict(zip(rng.sample(range(line_count), len(_INCIDENTS)), _INCIDENTS, strict=True))
    for index in range(line_count):
        timestamp += timedelta(milliseconds=rng.randint(5, 4_000))
        method, target = rng.choice(["GET", "GET", "POST"]), f"{rng.choice(NOUNS[:6])}s/{rng.randint(1, 9999)}"
        level, message = incidents.get(index, ("INFO", f"{method} /api/{target} 200 {rng.randint(3, 240)}ms"))
        log.append(f"{timestamp.isoformat(timespec='milliseconds')}Z {level} [shop.server] {message}\n")
    project.write("logs/server.log", "".join(log))
    return [facts.make_text_fact(message) for _, message in _INCIDENTS]


def generate_orders(order_count: int, project: Project) -> list[Fact]:
    """Write a JSON file of orders. The facts are each order's id, and the error of the one failed order."""
    rng, reason = project.rng, "card declined by the issuer"
    ids = rng.sample(range(100_000, 999_999), order_count)
    failed_id = rng.choice(ids)
    records = [
        {
            "id": order_id,
            "area": rng.choice(AREAS),
            "status": "failed" if order_id == failed_id else rng.choice(["paid", "shipped"]),
            "total": rng.randint(500, 90_000) / 100,
            "created_at": f"2025-03-{rng.randint(10, 28)}T{rng.randint(10, 23)}:00:00Z",
            "error": reason if order_id == failed_id else None,
        }
        for order_id in ids
    ]
    project.write("orders.json", json.dumps({"count": order_count, "orders": records}))
    return [*map(facts.make_number_fact, ids), facts.make_text_fact(reason)]


def generate_importer(row_count: int, project: Project) -> list[Fact]:
    """Write a script that logs each row, skips two rows and crashes on the last row."""
    rng = project.rng
    ids = range(5_000, 5_000 + row_count)
    empty_ids = rng.sample(ids, 2)
    records = [
        {"id": row_id, "kind": rng.choice(NOUNS[:3]), "quantity": 0 if row_id in empty_ids else rng.randint(1, 40)}
        for row_id in ids
    ]
    project.write("rows.jsonl", "".join(f"{json.dumps(record)}\n" for record in records) + '{"id": 1,}\n')
    project.write("scripts/load_rows.py", _IMPORTER)
    return [
        *map(facts.make_number_fact, [*empty_ids, ids[-1]]),
        facts.make_text_fact("JSONDecodeError"),
        facts.make_location_fact("load_rows.py", 6),
    ]


def _write_files(project: Project, paths: list[str]) -> list[Fact]:
    for path in paths:
        project.write(path, "pass\n" * project.rng.randint(10, 2_000))
    return [facts.make_file_fact(path) for path in paths]
