"""The GPUs that can survey their own memory."""

# Each AMD processor, with the oldest Clang here that knows it.
AMD_PROCESSORS = {
    "gfx1030": 19,
    "gfx1100": 19,
    "gfx1101": 19,
    "gfx1102": 19,
    "gfx1200": 22,
    "gfx1201": 22,
    "gfx906": 19,
    "gfx908": 19,
    "gfx90a": 19,
    "gfx942": 19,
    "gfx950": 22,
}

KERNEL_FILES = ["nvidia.ptx"] + [processor + ".co" for processor in AMD_PROCESSORS]
