"""Pure functions and values over text. Nothing here knows of stores or users."""
