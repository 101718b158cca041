"""The facts of all of a knowledge base's files become its concepts, names and relations.

The result depends on the set of facts alone, never on their order. DuckDB does the joins, and spills them to disk.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from kbgraph.common.errors import KbgraphError
from kbgraph.common.normalise import name_key
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.loader import entity_types
from kbgraph.loader.assembly.semantic_network import expand
from kbgraph.loader.records import TypeRelation
from kbgraph.loader.semantic_types import SEMANTIC_TYPES, target_type

NAME_LIMIT = 1000
"""The longest name or id, in characters. It keeps every key within what Neo4j can index."""

Tables = duckdb.DuckDBPyConnection

_MEMORY = "300MB"
# These say what each concept is, so one that they leave without a type is not guessed at.
_PUBLISHED = {"dbpedia": "dbr[:-]", "umls": "UMLS:"}


@contextmanager
def open_tables(folder: Path) -> Iterator[Tables]:
    """An empty scratch database in `folder`."""
    config: dict[str, Any] = {"memory_limit": _MEMORY, "threads": 2, "temp_directory": str(folder / "spill")}
    config |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    try:
        with duckdb.connect(config=config) as tables:
            tables.execute("SET enable_progress_bar = false")
            yield tables
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        cause = str(error).splitlines()[0]
        raise KbgraphError(f"The load ran out of room in {folder.parent} ({cause}). Free some disk space.") from error


def add_facts(tables: Tables, paths: Sequence[Path]) -> None:
    """Makes the view `facts`, of these files and of the table `borrowed`, which starts empty."""
    tables.execute("CREATE TABLE borrowed (role TEXT, subject TEXT, predicate TEXT, object TEXT)")
    facts = "SELECT *, '' AS source FROM borrowed"
    if paths:
        # DuckDB takes a path for a pattern.
        literal = [str(path).translate({ord(mark): f"[{mark}]" for mark in "[*?"}) for path in paths]
        tables.read_parquet(literal, hive_partitioning=False, union_by_name=True).create_view("files")
        # By name, because older files have no `source`.
        facts += " UNION ALL BY NAME FROM files"
    tables.execute(f"CREATE VIEW facts AS {facts}")


def assemble(tables: Tables, families: Collection[str]) -> int:
    """Makes the tables that the writer reads, and counts the names that were too long to keep."""
    _define_functions(tables)
    published = "|".join(_PUBLISHED.get(family, "$") for family in families) or "$"
    for name, value in (("name_limit", NAME_LIMIT), ("entity_types", ENTITY_TYPES), ("published", f"^({published})")):
        tables.execute(f"SET VARIABLE {name} = ?", [value])
    _follow_redirects(tables)
    _run(tables, "names")
    too_long = count(tables, "written WHERE too_long(id, text)")
    tables.execute("DROP TABLE written")
    _run(tables, "relations")
    _run(tables, "classes")
    _inherit(tables, "class_types", "subclasses")
    _inherit(tables, "own_class_types", "subclasses")
    _run(tables, "types")
    _inherit(tables, "types", "parents")
    _run(tables, "hints")
    _inherit(tables, "types", "parents")
    tables.execute("INSERT INTO types SELECT n, 'other' FROM own_untyped")
    tables.execute("UPDATE concepts SET name = object FROM borrowed WHERE role = 'title' AND subject = id")
    return too_long


def count(tables: Tables, rows: str) -> int:
    return int(tables.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])


def semantic_network(tables: Tables) -> tuple[dict[str, str], list[TypeRelation]]:
    """The name of each TUI that the facts define, and the expanded relations between them."""

    def rows(role: str) -> list[tuple[str, str, str]]:
        query = "SELECT DISTINCT subject, predicate, object FROM facts WHERE role = ? ORDER BY ALL"
        return tables.execute(query, [role]).fetchall()

    names = {tui: name for tui, _, name in rows("semantic_type")}
    tuis = {name: tui for tui, name in names.items()}
    stated = [(subject, rule.partition("|"), target) for subject, rule, target in rows("type_rule")]
    rules = [(subject, relation, target, status) for subject, (relation, _, status), target in stated]
    relations = set(rows("type_relation"))
    for subject, relation, target in expand(rules, tuis, {row[0] for row in rows("symmetric")}):
        # The rest of the rows arrange the relations themselves in a hierarchy.
        if subject in tuis and target in tuis:
            relations.add((tuis[subject], relation, tuis[target]))
    typed = {(subject, predicate.upper().replace("-", "_"), target) for subject, predicate, target in relations}
    ends = {tui: SEMANTIC_TYPES.get(tui, tui) for subject, _, target in typed for tui in (subject, target)}
    return ends | names, [TypeRelation(*relation) for relation in sorted(typed)]


def _run(tables: Tables, script: str) -> None:
    tables.execute(files("kbgraph.loader.assembly").joinpath("sql", f"{script}.sql").read_text(encoding="utf-8"))


def _changed(tables: Tables, statement: str) -> bool:
    return bool(tables.execute(statement).fetchall()[0][0])


def _follow_redirects(tables: Tables) -> None:
    """Each redirect gets the page at the end of its chain. One that ends in a loop is no redirect."""
    tables.execute(
        "CREATE TABLE redirects AS SELECT subject AS page, object AS target FROM facts "
        "WHERE role = 'redirect' AND subject <> object "
        "QUALIFY lag(page) OVER (ORDER BY page, target) IS DISTINCT FROM page"
    )
    jump = "UPDATE redirects SET target = next.target FROM redirects next WHERE redirects.target = next.page"
    # Each round doubles the hops taken, so only a loop outlasts them.
    for _ in range(12):
        if not _changed(tables, jump):
            return
    tables.execute("DELETE FROM redirects WHERE target IN (SELECT page FROM redirects)")


def _inherit(tables: Tables, types: str, hierarchy: str) -> None:
    """Gives all that has no type that of its nearest typed ancestor."""
    step = f"""INSERT INTO {types} SELECT child, best(type) FROM {hierarchy} JOIN {types} ON key = parent
               WHERE child NOT IN (SELECT key FROM {types}) GROUP BY child"""
    while _changed(tables, step):
        pass


def _define_functions(tables: Tables) -> None:
    functions: list[tuple[str, Callable[..., object], int, pa.DataType]] = [
        ("name_key", name_key, 1, pa.string()),
        ("id_type", entity_types.id_type, 1, pa.string()),
        ("class_type", entity_types.class_type, 2, pa.string()),
        ("own_class_type", entity_types.own_class_type, 2, pa.string()),
        ("name_type", entity_types.name_type, 1, pa.string()),
        ("is_general_class", entity_types.is_general_class, 1, pa.bool_()),
        ("tui_type", lambda tuis: target_type(tuis.split()) or "", 1, pa.string()),
    ]
    for name, function, arity, result in functions:
        returns = "BOOLEAN" if result == pa.bool_() else "VARCHAR"
        options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
        tables.create_function(name, _over_columns(function, result), ["VARCHAR"] * arity, returns, **options)


def _over_columns(function: Callable[..., object], result: pa.DataType) -> Callable[..., pa.Array]:
    @wraps(function)
    def over_columns(*columns: pa.Array) -> pa.Array:
        return pa.array(list(map(function, *(column.to_pylist() for column in columns))), result)

    return over_columns
