"""How agents take turns, wait for each other and find their place again."""
