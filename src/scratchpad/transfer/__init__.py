"""Data in and out: import, export and sync. `merge` holds the one set of rules that they share."""
