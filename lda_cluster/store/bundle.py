"""The one binary container: named, checksummed arrays behind a JSON header. See docs/formats.md."""

import json
import math
import mmap
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest as checksum

from lda_cluster.core.texts import Texts
from lda_cluster.errors import DamagedFileError
from lda_cluster.paths import retried
from lda_cluster.store.files import check_format, format_header, stored_file

MAGIC = b"LDACLSTR"
PREAMBLE = struct.Struct("<8sQQ")  # magic, header length, header checksum
ALIGNMENT = 64

Arrays = Mapping[str, np.ndarray | Texts]


def _padding(length: int) -> int:
    return -length % ALIGNMENT


@retried
def write_bundle(
    path: Path, kind: str, version: int, meta: Mapping[str, Any], arrays: Arrays, *, durable: bool = True
) -> int:
    """Publish a bundle atomically. Returns its checksum, which covers all of its content."""
    flat: dict[str, np.ndarray] = {}
    for name, value in arrays.items():
        if isinstance(value, Texts):
            flat |= {f"{name}.offsets": value.offsets, f"{name}.utf8": value.utf8}
        else:
            flat[name] = value
    index, payloads, size = {}, [], 0
    for name, array in flat.items():
        payload = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        index[name] = {"dtype": array.dtype.str, "shape": array.shape, "offset": size, "checksum": checksum(payload)}
        payloads.append(payload)
        size += len(payload) + _padding(len(payload))
    header = json.dumps(format_header(kind, version) | {"meta": meta, "arrays": index, "bytes": size}).encode()
    header += b" " * _padding(PREAMBLE.size + len(header))
    with stored_file(path, durable=durable) as file:
        file.write(PREAMBLE.pack(MAGIC, len(header), checksum(header)) + header)
        for payload in payloads:
            file.write(payload)
            file.write(bytes(_padding(len(payload))))
    return checksum(header)


class Bundle:
    """An open bundle. Arrays are read-only views, checked when they are asked for.

    Map only files that nobody deletes while they are in use: on NFS that kills the reader with SIGBUS.
    """

    @retried
    def __init__(self, path: Path, kind: str, version: int, *, mapped: bool = False) -> None:
        self.path = path
        with path.open("rb") as file:
            self.size = file.seek(0, 2)
            if self.size < PREAMBLE.size:
                raise self._damaged("it is cut short")
            file.seek(0)
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mapped else file.read()
        magic, header_length, self.checksum = PREAMBLE.unpack_from(self._data)
        self._start = PREAMBLE.size + header_length
        raw_header = self._data[PREAMBLE.size : self._start]
        if magic != MAGIC or checksum(raw_header) != self.checksum:
            raise self._damaged("its header fails its checksum")
        header = json.loads(raw_header)
        check_format(path, header, kind, version)
        if len(self._data) < self._start + header["bytes"]:
            raise self._damaged("it is cut short")
        self.meta: dict[str, Any] = header["meta"]
        self._index: dict[str, dict[str, Any]] = header["arrays"]

    def _damaged(self, reason: str) -> DamagedFileError:
        return DamagedFileError(f"{self.path} is damaged: {reason}.")

    def names(self, prefix: str = "") -> list[str]:
        """The rest of each array name that starts with `prefix`."""
        return [name.removeprefix(prefix) for name in self._index if name.startswith(prefix)]

    def array(self, name: str, *, verify: bool = True) -> np.ndarray:
        entry = self._index[name]
        values = np.frombuffer(self._data, entry["dtype"], math.prod(entry["shape"]), self._start + entry["offset"])
        if verify and checksum(values.view(np.uint8).data) != entry["checksum"]:
            raise self._damaged(f"its {name} fail their checksum")
        return values.reshape(entry["shape"])

    def texts(self, name: str) -> Texts:
        return Texts(self.array(f"{name}.offsets"), self.array(f"{name}.utf8"))
