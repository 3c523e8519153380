"""Values as bytes, for the way between processes: JSON, followed by the arrays and rows that it refers to."""

import json
from collections.abc import Buffer
from typing import Any

import numpy as np

from lda_cluster.store.rows import PackedRows, Rows

LENGTH_BYTES = ALIGNMENT = 8


def to_message(value: object) -> bytes:
    """Dataclasses become dictionaries, and tuples lists."""
    payloads = bytearray()

    def describe(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if not isinstance(item, np.ndarray | Rows):
            return vars(item)
        start = len(payloads)
        payloads.extend(item.packed().data if isinstance(item, Rows) else item.tobytes())
        place = {"bytes": [start, len(payloads)]}
        payloads.extend(bytes(-len(payloads) % ALIGNMENT))
        return place if isinstance(item, Rows) else place | {"dtype": item.dtype.str, "shape": item.shape}

    text = json.dumps(value, default=describe).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    return b"".join([len(text).to_bytes(LENGTH_BYTES), text, payloads])


def from_message(message: Buffer) -> Any:
    view = memoryview(message)
    start = LENGTH_BYTES + int.from_bytes(view[:LENGTH_BYTES])

    def restore(item: dict[str, Any]) -> Any:
        if "bytes" not in item:
            return item
        data = view[start:][slice(*item["bytes"])]
        if "dtype" not in item:
            return PackedRows(data).unpacked()
        return np.frombuffer(data, item["dtype"]).reshape(item["shape"])

    return json.loads(bytes(view[LENGTH_BYTES:start]), object_hook=restore)
