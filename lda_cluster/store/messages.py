"""Messages between processes. Each is JSON, followed by the arrays and rows that it refers to."""

import json
from collections.abc import Buffer
from typing import Any

import numpy as np

from lda_cluster.core.rows import PackedRows, Rows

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
        location = {"bytes": [start, len(payloads)]}
        payloads.extend(bytes(-len(payloads) % ALIGNMENT))
        return location if isinstance(item, Rows) else location | {"dtype": item.dtype.str, "shape": item.shape}

    text = json.dumps(value, default=describe).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    return b"".join([len(text).to_bytes(LENGTH_BYTES), text, payloads])


def payload_of(message: Buffer) -> memoryview:
    """The bytes that follow the message's JSON."""
    view = memoryview(message)
    return view[LENGTH_BYTES + int.from_bytes(view[:LENGTH_BYTES]) :]


def from_message(message: Buffer) -> Any:
    view, payload = memoryview(message), payload_of(message)

    def restore(item: dict[str, Any]) -> Any:
        if "bytes" not in item:
            return item
        data = payload[slice(*item["bytes"])]
        if "dtype" not in item:
            return PackedRows(data).unpacked()
        return np.frombuffer(data, item["dtype"]).reshape(item["shape"])

    return json.loads(bytes(view[LENGTH_BYTES : len(view) - len(payload)]), object_hook=restore)
