"""A scratch file of numbered slices, of which each reader takes only its own.

It starts with the offset, length and checksum of each slice. The checksums also cover a label and the slice's number,
so that a file from elsewhere is never accepted.
"""

import os
import struct
from collections.abc import Buffer, Sequence
from pathlib import Path

from xxhash import xxh3_64_intdigest as checksum

from lda_cluster.errors import DamagedFileError
from lda_cluster.paths import retried
from lda_cluster.store.files import stored_file

ENTRY = struct.Struct("<QQQ")


@retried
def write_slices(path: Path, label: str, slices: Sequence[Buffer]) -> int:
    """Returns the file's size."""
    index, seed, size = bytearray(), checksum(label.encode()), ENTRY.size * len(slices)
    for number, data in enumerate(memoryview(data) for data in slices):
        index += ENTRY.pack(size, len(data), checksum(data, seed ^ number))
        size += len(data)
    with stored_file(path, durable=False, private=True) as file:
        file.writelines([index, *slices])
    return size


def read_slices(path: Path, label: str, numbers: range) -> list[memoryview]:
    """Read and check consecutive slices. It takes one read for their index entries, and one for their data."""
    damaged = DamagedFileError(f"{path} is damaged, or belongs to another run or step.")
    with path.open("rb", buffering=ENTRY.size) as file:
        index = os.pread(file.fileno(), ENTRY.size * len(numbers), ENTRY.size * numbers.start)
        if len(index) < ENTRY.size * len(numbers):
            raise damaged
        entries = list(ENTRY.iter_unpack(index))
        start, stop = entries[0][0], entries[-1][0] + entries[-1][1]
        if not start <= stop <= os.fstat(file.fileno()).st_size:
            raise damaged
        file.seek(start)
        data = memoryview(file.read(stop - start))
    slices, seed = [data[offset - start :][:length] for offset, length, _ in entries], checksum(label.encode())
    if any(checksum(part, seed ^ n) != entry[2] for n, part, entry in zip(numbers, slices, entries, strict=True)):
        raise damaged
    return slices
