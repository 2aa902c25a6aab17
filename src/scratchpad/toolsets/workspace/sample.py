"""The made-up workspace that the demo shows."""

from typing import Any

_FILES = {"notes/interviews.md": 6210, "notes/pricing.md": 2480, "plan.md": 730, "report/draft.md": 11_900}
_ACTIVITY = [
    (8, "write", "Wrote report/draft.md"),
    (50, "read", "Read notes/pricing.md"),
    (75, "progress", "Step 3 of 5: Drafting the comparison"),
    (190, "delete", "Deleted notes/scraps.md"),
    (260, "write", "Wrote notes/pricing.md"),
    (540, "start", "Started"),
]


def state(now_ms: int) -> dict[str, Any]:
    return {
        "demo": True,
        "task": "Compare three help desk tools and recommend one",
        "status": "active",
        "progress": {"current": 3, "total": 5},
        "working_on": "Drafting the comparison",
        "summary": None,
        "file_count": len(_FILES),
        "files": [{"path": path, "bytes": size} for path, size in _FILES.items()],
        "activity": [
            {"kind": kind, "text": text, "author": None, "at_ms": now_ms - seconds_ago * 1000}
            for seconds_ago, kind, text in _ACTIVITY
        ],
        "now_ms": now_ms,
    }
