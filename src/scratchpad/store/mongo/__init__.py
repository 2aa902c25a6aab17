"""A store in a MongoDB replica set, for several servers on one database."""

from scratchpad.store.mongo.store import MongoStore

__all__ = ["MongoStore"]
