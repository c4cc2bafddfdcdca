"""Every compiled loop, and the only code that imports Numba. Call them through compiled.run_loop.

Arrays are bare pointers here, and a loop neither allocates nor raises: callers pass the room for
results and for scratch work. A scratch row is dense, n_strips long, and all zero between uses.
Equation numbers are the paper's.
"""
