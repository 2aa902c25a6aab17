"""What a call says about itself, in arguments and in headers."""

from scratchpad.core.workspaces import Which, Workspaces
from scratchpad.toolsets.kit import Call


def workspaces(call: Call) -> Workspaces:
    return Workspaces(call.pads.handle)


def which(call: Call, workspace_id: str | None, conversation_id: str | None) -> Which:
    return Which(_id(workspace_id), conversation(call, conversation_id))


def conversation(call: Call, conversation_id: str | None) -> str | None:
    return _id(conversation_id) or _id(_header(call, "x-conversation-id"))


def wants_embedded_widget(call: Call) -> bool:
    return _header(call, "x-scratchpad-widget").strip().lower() == "embedded"


def _header(call: Call, name: str) -> str:
    return call.headers.get(name, "") if call.headers else ""


def _id(value: str | None) -> str | None:
    """LibreChat sends a placeholder that it could not fill either empty or as it was written."""
    value = (value or "").strip()
    return None if value.startswith("{{") and value.endswith("}}") else value or None
