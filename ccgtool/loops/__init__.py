"""Every compiled loop, and the only code that imports Numba. Call them through compiled.run_loop.

Arrays are bare pointers here, and a loop neither allocates nor raises: callers pass the room for
results and for scratch work. A scratch row is dense, n_strips long, and all zero between uses.
Equation numbers are the paper's, and docs/architecture.md explains the engine's own words.
"""

LANES = 8  # The cells in a strip, which the processor handles as one vector.
UNROLL = 4  # The loops take this many strips at a time, so rows are padded to a multiple of it.
AHEAD = 96  # How many strips ahead of a copy its source is prefetched.
TIE = 1e-6  # Equal products come out this far apart, relatively, from different places in a tile.
ENTRY = "ccg_entry"  # The symbol of a compiled loop.

# For text. What follows a word: one space, other marks, the end of its sentence or of its text.
SPACE, PAUSE, STOP, END = range(4)
# A byte parts pieces, may open a tag, is dropped from a piece's edges, or belongs in a piece.
BLANK, BRACKET, TRIMMED, INNER, LETTER = range(5)
# How a word is written. A piece that is more than ASCII letters is odd.
LOWER, CAPITALISED, UPPER, OTHER_CASE, ODD = range(5)
