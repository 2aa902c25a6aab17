"""A store in PostgreSQL, for several servers on one database."""

from scratchpad.store.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
