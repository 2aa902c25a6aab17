from scratchpad.toolsets.kit import Toolset


def toolset() -> Toolset:
    return Toolset([])
