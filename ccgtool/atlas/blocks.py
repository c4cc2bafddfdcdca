"""The page's data as compressed blocks, which web/blocks.js reads.

All of the user's text travels inside these, in base 64, so none of it can act as markup.
"""

import base64
import zlib
from collections.abc import Mapping

import numpy as np

from ccgtool.data.archive import pack_json
from ccgtool.data.rows import Rows
from ccgtool.machine import in_parallel


def rows_as_blocks(name: str, rows: Rows) -> dict[str, object]:
    """Rows of whole numbers up to 255. The steps between columns compress better than they do."""
    columns = rows.indices.astype(np.uint16 if rows.width <= 1 << 16 else np.uint32)
    return {
        f"{name}-starts": rows.indptr.astype(np.uint32),
        f"{name}-steps": np.diff(columns, prepend=columns.dtype.type(0)),
        f"{name}-values": np.ceil(rows.data).clip(0, 255).astype(np.uint8),
    }


def encode(blocks: Mapping[str, object]) -> str:
    """One inert script element for each array or JSON value."""
    return "".join(in_parallel(_element, blocks.items()))


def _element(block: tuple[str, object]) -> str:
    name, value = block
    if isinstance(value, np.ndarray):
        # All the first bytes, then all the second: like bytes compress better side by side.
        little = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        kind, content = value.dtype.name, little.view(np.uint8).reshape(-1, value.itemsize).T
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    else:
        kind, content, packer = "json", pack_json(value), zlib.compressobj(4)
    packed = base64.b64encode(packer.compress(content.tobytes()) + packer.flush()).decode()
    return f'<script type="text/plain" id="block-{name}" data-kind="{kind}">{packed}</script>\n'
