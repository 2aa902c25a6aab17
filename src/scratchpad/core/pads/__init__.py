"""Pads: finding them, reading them, and every way of changing one."""
