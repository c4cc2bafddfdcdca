"""Whether the hot loops are vector code, and how near the E-step comes to memory's speed."""

import re

import numpy as np
from measuring import print_table, timed

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.grid import compiled
from ccgtool.grid.inference import infer_proportions
from ccgtool.grid.loops.compiler import compile_loop
from ccgtool.grid.schedule import final_sweeps
from ccgtool.grid.strips import LANES
from ccgtool.grid.windows import Windows
from ccgtool.machine import in_parallel, thread_count
from ccgtool.tasks.fit import fit
from ccgtool.tasks.fit_settings import FitSettings

HOT = ("infer_proportions", "update_counts", "spread_to_strips")


def loops(corpus: Corpus) -> None:
    model, rows = fit(corpus, FitSettings((40, 40), (4, 4))), []
    for name, signature in dict(key for key in compiled._loaded if key[0] in HOT).items():
        assembly = compiled.target_machine().emit_assembly(compile_loop(name, signature))
        kinds = re.findall(r"\bv(?:fn?m(?:add|sub)\d+|mul|add|div)(ps|ss)\b", assembly)
        rows.append([f"`{name}`", kinds.count("ps"), kinds.count("ss")])
    print_table("Arithmetic in x86 assembly", ["Loop", "Vector instructions", "Scalar"], rows)

    blocks = np.split(np.ones(thread_count() << 27, np.float32), thread_count())
    bandwidth = sum(block.nbytes for block in blocks) / min(
        timed(in_parallel, np.max, blocks)[0] for _ in range(3)
    )
    documents = weigh(corpus.counts, model.weighting)
    windows = Windows.of(model.grids[0], model.torus, np.ones(documents.width, bool))
    plan = final_sweeps(model.torus, 1, len(documents.data) / len(documents)).plan
    seconds = min(timed(infer_proportions, documents, windows, plan)[0] for _ in range(3))
    # For each word of a document: its row of strip means, and the strips that were kept.
    speed = len(documents.data) * 4 * (windows.index.width + plan.keep * LANES) / seconds
    row = [f"{speed / 1e9:.1f} GB/s", f"{bandwidth / 1e9:.1f} GB/s", f"{speed / bandwidth:.0%}"]
    print_table("Memory", ["The E-step's scattered reads", "A sequential read", "Share"], [row])
