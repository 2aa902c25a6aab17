"""The headings and data lines that make up a focus file."""

import re
from datetime import date, datetime
from enum import Enum

TYPES = {
    "idea": "💡 Idea",
    "bug": "🐛 Bug",
    "feature": "✨ Feature",
    "question": "❓ Question",
    "contact": "📞 Contact",
    "refactor": "🔧 Refactor",
    "task": "📝 Task",
    "note": "📌 Note",
}
PRIORITIES = {"high": "🔴", "medium": "🟡", "low": "🟢"}

TABLE_HEAD = ("| Time | Type | Note | Priority |", "|------|------|------|----------|")
NO_INTERRUPTIONS = "_No entries yet_"
NO_REVIEWS = "_Empty - all caught up!_"
NO_COMPLETIONS = "_No completions yet_"
NO_ARCHIVE = "_Nothing archived yet_"


class Section(Enum):
    """Each section's title, in the order of a new file."""

    FOCUS = "🎯 Current Focus"
    INTERRUPTIONS = "💡 Interruptions / Ideas"
    REVIEW = "🔄 To Review Later"
    COMPLETED = "✅ Completed Today"
    ARCHIVE = "🗑️ Archived / Dismissed"
    STATISTICS = "📊 Usage Statistics"
    REFERENCE = "🔧 Quick Reference"

    @property
    def heading(self) -> str:
        return f"## {self.value}"


_BREAK = re.compile("\r\n|[\t-\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x01-\x1f\x7f-\x9f]")
_PIPE = re.compile(r"(?<!\\)(\\*+)\|")
_STRIKE_HAZARD = re.compile(r"(?<!\\)(\\*+)(~~+|^~|~$|<(?=/?details)|$)", re.IGNORECASE)


def on_one_line(text: str) -> str:
    """Line breaks and tabs become spaces, and other control characters go."""
    return _CONTROL.sub("", _BREAK.sub(" ", text)).strip()


def escape(note: str) -> str:
    """A pipe would end a table's cell. Backslashes before one are doubled, so that this can be undone."""
    return _PIPE.sub(r"\1\1\\|", note)


def unescape(written: str) -> str:
    return _PIPE.sub(lambda match: "\\" * (len(match[1]) // 2) + "|", written)


def struck(written: str) -> str:
    """Strike text through, escaping what would end the stroke or the folded archive early."""
    safe = _STRIKE_HAZARD.sub(lambda match: match[1] * 2 + "".join(f"\\{c}" for c in match[2]), written)
    return f"~~{safe}~~"


def day_text(day: date) -> str:
    return f"{day:%d/%m/%Y}"


def time_text(now: datetime) -> str:
    return f"{now:%H:%M}"


def day_heading(day: date) -> str:
    return f"### 📅 {day_text(day)}"


def template(today: date) -> str:
    table_head = "\n".join(TABLE_HEAD)
    priorities = " | ".join(f"{sign} {name.title()}" for name, sign in PRIORITIES.items())
    bodies = {
        Section.FOCUS: "**Started:** `--:--`  \n**Task:** _No active task_",
        Section.INTERRUPTIONS: (
            "Whatever comes up while you work on something else.\n\n"
            f"{day_heading(today)}\n\n{table_head}\n| {NO_INTERRUPTIONS} | | | |\n\n"
            f"**Legend:**\n- **Types:** {' | '.join(TYPES.values())}\n- **Priority:** {priorities}"
        ),
        Section.REVIEW: f"Worth a second look when there is time.\n\n{NO_REVIEWS}",
        Section.COMPLETED: f"{day_heading(today)}\n\n{NO_COMPLETIONS}",
        Section.ARCHIVE: (
            "<details>\n<summary>Show what was set aside</summary>\n\n"
            f"### Old Ideas / Resolved Items\n\n{NO_ARCHIVE}\n\n</details>"
        ),
        Section.STATISTICS: (
            "- **Total Ideas Logged:** 0\n- **Items Completed:** 0\n- **Items Archived:** 0\n"
            f"- **Last Updated:** {day_text(today)}"
        ),
        Section.REFERENCE: (
            "### Auto-logging Triggers\n"
            "Ask your assistant in plain words, such as:\n"
            '- "Note that for later..."\n- "I am switching to..."\n\n'
            "### Workflow\n"
            "1. **Focus:** name the one task that you are on.\n"
            "2. **Log:** write each distraction down, and carry on.\n"
            "3. **Review:** complete or archive what has gathered."
        ),
    }
    parts = [
        "# 📋 AI Scratchpad\n\nOne task at a time, and a place for the rest. Your own edits here are kept.",
        *(f"{section.heading}\n\n{body}" for section, body in bodies.items()),
        f"_Last session: {day_text(today)} at --:--_\n",
    ]
    return "\n\n---\n\n".join(parts)
