"""What a call says about itself, in arguments and in headers."""

from scratchpad.core.workspaces import Which, Workspaces
from scratchpad.toolsets.kit import Call


def workspaces(call: Call) -> Workspaces:
    return Workspaces(call.pads.handle)


def which(call: Call, workspace_id: str | None, conversation_id: str | None) -> Which:
    return Which(_id(workspace_id), conversation(call, conversation_id))


def conversation(call: Call, conversation_id: str | None) -> str | None:
    """The host knows the conversation, where a model can only make up an id."""
    return _id(_header(call, "x-conversation-id")) or _id(conversation_id)


def wants_embedded_widget(call: Call) -> bool:
    return _header(call, "x-scratchpad-widget").strip().lower() == "embedded"


def _header(call: Call, name: str) -> str:
    """Starlette reads a header's bytes as Latin-1."""
    return (call.headers or {}).get(name, "").encode("latin-1").decode(errors="replace")


def _id(value: str | None) -> str | None:
    """LibreChat sends a placeholder that it could not fill either empty or as it was written."""
    value = (value or "").strip()
    return None if value.startswith("{{") and value.endswith("}}") else value or None
