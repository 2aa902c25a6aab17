"""Where pads are kept: projects, spaces and agents' areas."""
