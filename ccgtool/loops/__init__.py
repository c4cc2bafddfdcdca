"""Every compiled loop, and the only code that imports Numba. Call them through compiled.run_loop.

Arrays are bare pointers here, and a loop neither allocates nor raises: callers pass the room for
results and for scratch work. A scratch row is dense, n_strips long, and all zero between uses.
Equation numbers are the paper's, and docs/architecture.md explains the engine's own words.
"""

LANES = 8  # The cells in a strip, which the processor handles as one vector.
UNROLL = 4  # The loops take this many strips at a time, so rows are padded to a multiple of it.
AHEAD = 32  # How many strips ahead of a copy its source is prefetched.
ENTRY = "ccg_entry"  # The symbol of a compiled loop.
