"""The parts of checks/soak.py."""
