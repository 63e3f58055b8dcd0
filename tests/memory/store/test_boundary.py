"""The rest of the package reaches SQLite only through the store's named operations."""

import ast
import re
from pathlib import Path

import fusiform

PACKAGE = Path(fusiform.__file__).parent
STORE = PACKAGE / "memory" / "store"
SQL = re.compile(r"\b(SELECT|INSERT|REPLACE|UPDATE|DELETE|CREATE|ALTER|DROP|PRAGMA|VACUUM|WHERE)\b")


def touches_sqlite(path):
    source = path.read_text("utf-8")
    may = SQL.search(source) or re.search("sqlite3|database|_db", source)  # Parsing is slow.
    for node in ast.walk(ast.parse(source if may else "")):
        match node:
            case ast.Constant(str(text)) if SQL.search(text):
                return True
            case ast.alias(name) | ast.ImportFrom(str(name)) | ast.Attribute(attr=name) if name in (
                "sqlite3",
                "fusiform.memory.store.database",
                "_database",
                "_db",
            ):
                return True
    return False


def test_all_sql_is_in_the_store():
    holders = [*filter(touches_sqlite, PACKAGE.rglob("*.py")), *PACKAGE.rglob("*.sql")]
    assert {path.parent for path in holders} == {STORE}


def test_tables_are_defined_only_by_the_schema_and_its_migrations():
    sources = [*STORE.glob("*.py"), *STORE.glob("*.sql")]
    definition = re.compile(r"(CREATE|ALTER|DROP) (TABLE|INDEX)")
    definers = {path.name for path in sources if definition.search(path.read_text("utf-8"))}
    assert definers == {"schema.sql", "migrations.py"}
