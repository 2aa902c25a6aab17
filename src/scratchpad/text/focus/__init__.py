"""The focus file's Markdown. People edit it too, so a change touches only the lines that it is about."""
