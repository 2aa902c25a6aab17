"""The changes that a button makes. Each answer may name the page to go to."""

from starlette.responses import JSONResponse, Response

from scratchpad.web.visit import Visit


def _done(location: str | None = None) -> Response:
    return JSONResponse({"location": location})


def rename(visit: Visit) -> Response:
    target = visit.typed_path("to", visit.address(visit.path).project)
    receipt = visit.pads.move(visit.path, target, if_version=visit.required_number("version"))
    return _done(visit.url("pads", receipt.path))


def delete(visit: Visit) -> Response:
    visit.pads.delete(visit.path, if_version=visit.required_number("version"))
    return _done(visit.url("pads", visit.path))


def restore(visit: Visit) -> Response:
    """`version` is the one that the page showed as current, or 0 for a deleted pad."""
    visit.pads.restore(visit.path, visit.number("to"), if_version=visit.required_number("version"))
    return _done(visit.url("pads", visit.path))


def break_claim(visit: Visit) -> Response:
    visit.pads.claims.revoke(visit.path)
    return _done()


def set_status(visit: Visit) -> Response:
    visit.pads.spaces.set_active(visit.path, bool(visit.required_number("active")))
    return _done()


def move_space(visit: Visit) -> Response:
    return _done(visit.url("spaces", visit.pads.spaces.move(visit.path, visit.text("to").strip()).path))


def delete_log(visit: Visit) -> Response:
    visit.pads.logs.delete(visit.path)
    return _done("/logs?status=deleted")


def restore_log(visit: Visit) -> Response:
    return _done(visit.url("logs", visit.pads.logs.restore(visit.path).path))
