"""On PostgreSQL, projects have a schema of their own, which no grant on a gazetteer's schema opens."""

from sqlalchemy import Connection, text

from geolinker.errors import GeolinkerError

SCHEMA = "geolinker_projects"

# Release 0.1.0 made these in the first schema of the role's search path.
_EARLIER_TABLES = (
    "alembic_projects", "accounts", "account_tokens",
    "review_projects", "review_documents", "review_copies", "review_clusters",
    "review_edits", "review_rulings",
    "event_projects", "event_storylines", "event_tasks", "event_sheets", "event_rulings",
)  # fmt: skip
_EARLIER_HOME = text("""
    SELECT relnamespace::regnamespace::text AS schema, relowner::regrole::text AS owner
    FROM pg_class WHERE oid = to_regclass('alembic_projects') AND relnamespace::regnamespace::text <> :own
""")
_GRANTEES = text("""
    SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
           bool_or(privilege_type = 'INSERT')
    FROM pg_class, aclexplode(relacl)
    WHERE relnamespace = to_regnamespace(:own) AND grantee <> relowner GROUP BY grantee
""")
_OWNER_TO_ACT_AS = text("""
    SELECT relowner::regrole::text FROM pg_class
    WHERE oid = to_regclass('alembic_projects') AND pg_has_role(relowner, 'MEMBER')
""")
_HAS_PROJECTS = text(
    "SELECT count(*) FROM pg_tables WHERE schemaname = :own AND tablename = 'alembic_projects'"
)


def settle_in_own_schema(connection: Connection) -> None:
    """Make the schema if need be, and move an earlier release's tables into it. The caller commits."""
    own = {"own": SCHEMA}
    connection.execute(text("SET LOCAL search_path TO DEFAULT"))
    earlier = connection.execute(_EARLIER_HOME, own).first()
    connection.execute(text(f"SET LOCAL search_path TO {SCHEMA}"))
    if connection.scalar(text("SELECT to_regnamespace(:own)::text"), own) is None:
        _create_schema(connection, earlier.owner if earlier else "CURRENT_USER")
    if earlier:
        _move_tables(connection, earlier.schema, earlier.owner)
    # Whoever runs an upgrade, its new tables belong to the role that owns the others.
    if owner := connection.scalar(_OWNER_TO_ACT_AS):
        _run(connection, f"SET LOCAL ROLE {owner}")


def _move_tables(connection: Connection, earlier_schema: str, owner: str) -> None:
    own = {"own": SCHEMA}
    if connection.scalar(_HAS_PROJECTS, own):
        raise GeolinkerError(
            f"there are projects in both the schemas {earlier_schema} and {SCHEMA}, so neither was changed. "
            "Move one set to a database of its own."
        )
    for table in _EARLIER_TABLES:
        _run(connection, f"ALTER TABLE IF EXISTS {earlier_schema}.{table} SET SCHEMA {SCHEMA}")
    # A role that could write ran a server. One that could only read was granted the gazetteer.
    for role, could_write in connection.execute(_GRANTEES, own).all():
        if could_write:
            _run(connection, f"GRANT USAGE ON SCHEMA {SCHEMA} TO {role}")
            later_tables = f"ALTER DEFAULT PRIVILEGES FOR ROLE {owner} IN SCHEMA {SCHEMA}"
            _run(connection, f"{later_tables} GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {role}")
        else:
            _run(connection, f"REVOKE ALL ON ALL TABLES IN SCHEMA {SCHEMA} FROM {role}")


def _create_schema(connection: Connection, owner: str) -> None:
    if not connection.scalar(text("SELECT has_database_privilege(current_database(), 'CREATE')")):
        role = connection.scalar(text("SELECT quote_ident(current_user)"))
        raise GeolinkerError(
            "projects need a schema of their own, and this role may not create one. "
            f"Have the database's owner run: CREATE SCHEMA {SCHEMA} AUTHORIZATION {role}"
        )
    _run(connection, f"CREATE SCHEMA {SCHEMA} AUTHORIZATION {owner}")


def _run(connection: Connection, statement: str) -> None:
    """For a statement with names that PostgreSQL has quoted, in which a colon is no parameter."""
    connection.execute(text(statement.replace(":", r"\:")))
