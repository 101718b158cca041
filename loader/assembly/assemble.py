"""The facts of all of a knowledge base's files become its concepts, names and relations.

The result depends on the set of facts alone, never on their order. DuckDB does the joins, and spills them to disk.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, wraps
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.cypher.catalogue import TABLE_FAMILIES
from kbgraph.loader import entity_types, mesh_types
from kbgraph.loader.assembly.semantic_network import expand
from kbgraph.loader.identifiers import VOCABULARIES
from kbgraph.loader.keys import cached_name_key
from kbgraph.loader.records import TypeRelation
from kbgraph.loader.scratch import Tables, scratch_database, view_parquet
from kbgraph.loader.semantic_types import SEMANTIC_TYPES, target_type

NAME_LIMIT = 1000
"""The longest name or id, in characters. It keeps every key within what Neo4j can index."""

_ROWS_PER_INSERT = 20_000
_RENAMED_FACTS = """
    ALTER VIEW facts RENAME TO facts_as_written;
    CREATE VIEW facts AS
    SELECT role, coalesce(s.new, subject) AS subject, predicate,
           if(role = 'relation', coalesce(o.new, object), object) AS object, source
    FROM facts_as_written LEFT JOIN new_ids s ON s.old = subject LEFT JOIN new_ids o ON o.old = object
"""
# These say what each concept is, so one that they leave without a type is not guessed at.
_PUBLISHED = {"dbpedia": "dbr[:-]", "umls": "UMLS:"}


@contextmanager
def open_tables(folder: Path) -> Iterator[Tables]:
    """An empty scratch database in `folder`, with the functions and constants that the scripts use."""
    with scratch_database(folder) as tables:
        _define_functions(tables)
        constants = {"name_limit": NAME_LIMIT, "entity_types": ENTITY_TYPES, "vocabularies": VOCABULARIES}
        for name, value in constants.items():
            tables.execute(f"SET VARIABLE {name} = ?", [value])
        yield tables


def add_facts(tables: Tables, paths: Sequence[Path]) -> None:
    """Makes the view `facts`, of these files and of the table `added_facts`, which starts empty."""
    tables.execute("CREATE TABLE added_facts (role TEXT, subject TEXT, predicate TEXT, object TEXT)")
    facts = "SELECT *, '' AS source FROM added_facts"
    if paths:
        view_parquet(tables, "files", paths)
        # By name, because older files have no `source`.
        facts += " UNION ALL BY NAME FROM files"
    tables.execute(f"CREATE VIEW facts AS {facts}")


def rename_concepts(tables: Tables, new_ids: Mapping[str, str]) -> None:
    """Makes `facts` show these concepts under their new ids."""
    if new_ids:
        tables.execute("CREATE TABLE new_ids (old TEXT, new TEXT)")
        insert_rows(tables, "new_ids", new_ids.items())
        tables.execute(_RENAMED_FACTS)


def insert_rows(tables: Tables, table: str, rows: Iterable[Sequence[Any]]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_PER_INSERT)):
        columns = {str(place): list(column) for place, column in enumerate(zip(*batch, strict=True))}
        tables.from_arrow(pa.table(columns)).insert_into(table)


def assemble(tables: Tables, families: Collection[str]) -> int:
    """Makes the tables that the writer reads, and counts the names that were too long to keep."""
    published = "|".join(_PUBLISHED.get(family, "$") for family in families) or "$"
    tables.execute("SET VARIABLE published = ?", [f"^({published})"])
    if "mesh" in families:
        run_script(tables, "mesh")
    _follow_redirects(tables)
    run_script(tables, "names")
    too_long = count(tables, "written WHERE too_long(id, text)")
    tables.execute("DROP TABLE written")
    if TABLE_FAMILIES.intersection(families):
        run_script(tables, "rules")
    run_script(tables, "relations")
    run_script(tables, "classes")
    _inherit(tables, "class_types", "subclasses")
    _inherit(tables, "own_class_types", "subclasses")
    run_script(tables, "types")
    _inherit(tables, "types", "parents")
    run_script(tables, "hints")
    _inherit(tables, "types", "parents")
    tables.execute("INSERT INTO types SELECT n, 'other' FROM own_untyped")
    tables.execute("UPDATE concepts SET name = object FROM added_facts WHERE role = 'title' AND subject = id")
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


def run_script(tables: Tables, script: str) -> None:
    """Runs one of the files in `sql/`."""
    tables.execute(files("kbgraph.loader.assembly").joinpath("sql", f"{script}.sql").read_text(encoding="utf-8"))


def _changed(tables: Tables, statement: str) -> bool:
    return bool(tables.execute(statement).fetchall()[0][0])


def _follow_redirects(tables: Tables) -> None:
    """Points each redirect at the page at the end of its chain, and drops those that end in a loop."""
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
    """Gives each untyped concept or class the type of its nearest typed ancestor."""
    step = f"""INSERT INTO {types} SELECT child, best(type) FROM {hierarchy} JOIN {types} ON key = parent
               WHERE child NOT IN (SELECT key FROM {types}) GROUP BY child"""
    while _changed(tables, step):
        pass


def _define_functions(tables: Tables) -> None:
    functions: list[tuple[str, Callable[..., object], int, pa.DataType]] = [
        ("name_key", cached_name_key, 1, pa.string()),
        ("id_type", entity_types.id_type, 1, pa.string()),
        ("class_type", entity_types.class_type, 2, pa.string()),
        ("own_class_type", entity_types.own_class_type, 2, pa.string()),
        ("name_type", entity_types.name_type, 1, pa.string()),
        ("is_general_class", entity_types.is_general_class, 1, pa.bool_()),
        ("descriptor_types", mesh_types.descriptor_types, 2, pa.string()),
        ("supplement_types", mesh_types.supplement_types, 2, pa.string()),
        ("tui_type", lru_cache(1 << 12)(lambda tuis: target_type(tuis.split()) or ""), 1, pa.string()),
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
