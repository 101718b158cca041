"""What the driver's errors mean to a user. Neo4j's messages can quote users' text, so only its codes are shown."""

import re

from neo4j import exceptions

from kbgraph.common.errors import ServerError

_OLDEST = (5, 26)
_NO_ROOM = ("No space left on device", "not enough space on the disk", "Disk quota exceeded", "File too large")
# How Aura refuses a write that would outgrow its tier.
_SIZE_LIMIT = re.compile(r"exceeded the logical size limit of (\d+) (nodes|relationships)")


def check_version(agent: str, uri: str) -> None:
    """Refuse a server, named as in `Neo4j/5.20.0`, that is too old for kbgraph's Cypher."""
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if not version or (int(version[1]), int(version[2])) < _OLDEST:
        raise ServerError(
            f"kbgraph needs Neo4j {_OLDEST[0]}.{_OLDEST[1]} or later, and the server at {uri} is {agent}. "
            "Upgrade it, or unset NEO4J_URI to let kbgraph run its own."
        )


def tells_of_full_disk(text: str) -> bool:
    return any(sign in text for sign in _NO_ROOM)


def is_lost_connection(error: Exception) -> bool:
    return isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired | exceptions.DatabaseUnavailable)


def is_unknown_bookmark(error: Exception) -> bool:
    return isinstance(error, exceptions.Neo4jError) and "Bookmark" in (error.code or "")


def connection_failure(error: Exception, uri: str, database: str | None) -> ServerError:
    """Why the first contact with a user's server failed."""
    if isinstance(error, exceptions.Neo4jError):
        return query_failure(error, uri, database, None)
    return ServerError(
        f"Cannot reach Neo4j at {uri}. Check that it runs and that NEO4J_URI has its Bolt port and the right scheme, "
        "or unset NEO4J_URI to let kbgraph run its own."
    )


def query_failure(
    error: Exception, uri: str, database: str | None, query: str | None, local: bool = False
) -> ServerError:
    """Why a query failed. `query` is its name, or None for an explicit transaction."""
    server = "The local Neo4j" if local else f"Neo4j at {uri}"
    what = f"the query {query}" if query else "a transaction"
    if is_lost_connection(error):
        check = "If it stops again, check free memory and disk space." if local else "First check that the server runs."
        return ServerError(f"{server} stopped answering during a query. Run the command again. {check}")
    if not isinstance(error, exceptions.Neo4jError):
        return ServerError(f"{server} could not run {what} ({type(error).__name__}). Run the command again.")
    if tells_of_full_disk(error.message):
        return ServerError(f"{server} has no room on its disk. Free some space and run the command again.")
    if limit := _SIZE_LIMIT.search(error.message):
        return ServerError(
            f"{server} has reached its size limit of {int(limit[1]):,} {limit[2]}. Move it to a larger tier, load a "
            "smaller knowledge base, or unset NEO4J_URI to let kbgraph run its own Neo4j, which has no such limit."
        )
    match error.title:
        case "Unauthorized" if local:
            problem = "refused the password in kbgraph's password file. If you changed it in Neo4j, change it there too"
        case "Unauthorized":
            problem = "refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD"
        case "AuthenticationRateLimit":
            problem = "has had too many wrong passwords. Check the password, and try again in a few seconds"
        case "CredentialsExpired":
            problem = "wants its first password changed. Do that in Neo4j Browser, then set NEO4J_PASSWORD"
        case "DatabaseNotFound":
            problem = f"has no database {database or 'for this user'!r}. Check NEO4J_DATABASE"
        case "Forbidden" | "AccessMode" | "ForbiddenOnReadOnlyDatabase" | "WriteOnReadOnlyAccessDatabase":
            problem = f"does not allow {what}. Use a database and a user that may write and create indices"
        case "MemoryPoolOutOfMemoryError" | "OutOfMemoryError" | "TransactionMemoryLimit":
            problem = f"ran out of memory in {what}. Give it more memory and run the command again"
        case "SyntaxError":  # This message quotes only the query, which is kbgraph's own.
            problem = f"cannot compile {what}: {error.message.splitlines()[0]}"
        case _:
            problem = f"failed in {what} ({error.code}). Run the command again, and report this if it repeats"
    return ServerError(f"{server} {problem}.")
