"""Who may call, how often, and what they have called."""
