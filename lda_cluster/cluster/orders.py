"""What a master and its workers tell each other. docs/clusters.md describes the files."""

from collections.abc import Buffer, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Literal

from lda_cluster.cluster.mailbox import Mailbox
from lda_cluster.core.blocks import TABLES, Block
from lda_cluster.core.model import Model
from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Span
from lda_cluster.store.exchange import file_name, subject_of
from lda_cluster.store.messages import from_message, to_message

ORDER_PREFIX, ANSWER_PREFIX = "order.", "answer."


def order_subject(number: int) -> str:
    return f"{ORDER_PREFIX}{number}"


def answer_subject(number: int, worker: str) -> str:
    return f"{ANSWER_PREFIX}{number}.{worker}"


def newest_order(names: Iterable[str]) -> int:
    """Among files, or their subjects."""
    orders = (subject_of(name) for name in names if name.startswith(ORDER_PREFIX))
    return max((int(subject.removeprefix(ORDER_PREFIX)) for subject in orders), default=0)


@dataclass(frozen=True)
class Layout:
    """Where the blocks lie after an update: each owner has one file."""

    serial: int  # of the step that wrote them
    edges: list[list[int]]  # by owner: the first word of each of its blocks, then the end

    @property
    def subjects(self) -> list[str]:
        return [f"{self.serial}.update.{owner}" for owner in range(len(self.edges))]

    def ranges(self, owner: int) -> list[tuple[int, int]]:
        return list(pairwise(self.edges[owner]))

    def slices(self, owner: int, table: str) -> range:
        """Where an owner's file has this table of its blocks."""
        blocks = len(self.edges[owner]) - 1
        return range(1 + TABLES.index(table) * blocks, 1 + (TABLES.index(table) + 1) * blocks)

    def mapped_slices(self, owner: int) -> range:
        """Where each map's file has its counts for this owner's blocks."""
        first = 1 + sum(len(edges) - 1 for edges in self.edges[:owner])
        return range(first, first + len(self.edges[owner]) - 1)


def block_slices(packed: Sequence[list[Buffer]]) -> list[Buffer]:
    """From each block's `packed_tables`: what follows the sums in an owner's file."""
    return [data for of_one_table in zip(*packed, strict=True) for data in of_one_table]


def packed_tables(block: Block) -> list[Buffer]:
    return [b"" if (rows := getattr(block, table)) is None else rows.packed().data for table in TABLES]


@dataclass(frozen=True, eq=False)
class Deal:
    """One step, dealt out as tasks. A task's output follows from its inputs alone, so any worker can do it again."""

    serial: int
    step: dict[str, Any]
    model: Model  # without rows
    source: Layout  # of the blocks that it starts from
    spans: list[Span]  # a map task for each
    target: Layout | None  # an update task for each of its owners
    workers: dict[str, str] = field(default_factory=dict)  # by task, which is named as its output's subject is

    @property
    def maps(self) -> list[str]:
        return [f"{self.serial}.map.{index}" for index in range(len(self.spans))]

    @property
    def updates(self) -> list[str]:
        return self.target.subjects if self.target else []

    @property
    def inputs(self) -> list[str]:
        return self.source.subjects

    @property
    def movable(self) -> bool:
        return Step.from_plain(self.step).movable

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Deal:
        parts: dict[str, Any] = {name: plain[name] and Layout(**plain[name]) for name in ("source", "target")}
        parts |= {"model": Model(**plain["model"]), "spans": list(map(tuple, plain["spans"]))}
        return cls(**plain | parts)


@dataclass(frozen=True, eq=False)
class Reading:
    """A deal of one task: to read a piece of the input, which the master describes in a file."""

    serial: int
    workers: dict[str, str] = field(default_factory=dict)
    movable: ClassVar = True
    updates: ClassVar[list[str]] = []

    @property
    def inputs(self) -> list[str]:
        return [f"{self.serial}.piece"]

    @property
    def maps(self) -> list[str]:
        return [f"{self.serial}.read"]


@dataclass(frozen=True, eq=False)
class Order:
    """All that is wanted of the workers now. Each order replaces the last."""

    number: int
    instruction_set: str = ""
    deals: Sequence[Deal | Reading] = ()  # the step in hand, after the last, which may be unfinished; or pieces
    rejected: list[str] = field(default_factory=list)  # files that were found damaged

    def write(self, mailbox: Mailbox, *, announce: bool = True) -> int:
        """Returns the file's size."""
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        size = mailbox.put(file_name(order_subject(self.number)), [to_message(plain)], announce=announce)
        mailbox.transport.delete(file_name(order_subject(self.number - 1)))
        return size

    @cached_property
    def subjects(self) -> set[str]:
        """Of the inputs and outputs of its tasks."""
        return {subject for deal in self.deals for subject in (*deal.inputs, *deal.workers)}

    def outdates(self, subject: str) -> bool:
        """Whether neither this order nor a later one needs the subject's files."""
        if subject in self.subjects:
            return False
        if subject.startswith(ORDER_PREFIX):
            return newest_order([subject]) < self.number
        serial = subject.partition(".")[0]
        return serial.isdecimal() and bool(self.deals) and int(serial) <= self.deals[-1].serial

    @classmethod
    def from_message(cls, message: Buffer) -> Order:
        plain = from_message(message)
        deals = [Deal.from_plain(each) if "step" in each else Reading(**each) for each in plain["deals"]]
        return cls(**plain | {"deals": deals})


@dataclass(frozen=True)
class Answer:
    """In place of outputs: a worker cannot read a file, lacks its assignments, or has stopped.

    For `doctor` it answers "listed" or "nudged", by how it learns of orders, and names any fault of its mount.
    """

    kind: Literal["damaged", "stateless", "failed", "listed", "nudged"]
    message: str = ""
    file: str = ""  # the damaged one

    def write(self, mailbox: Mailbox, number: int, worker: str) -> None:
        mailbox.put(file_name(answer_subject(number, worker), worker), [to_message(self)])

    @classmethod
    def read(cls, mailbox: Mailbox, name: str) -> Answer:
        return cls(**from_message(mailbox.transport.get(name, range(1))[0]))
