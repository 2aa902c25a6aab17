"""Every rule of the product, once, behind the `Scratchpad` class."""
