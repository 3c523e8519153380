"""The master's orders, which assign tasks to workers, and the workers' answers. docs/clusters.md lists the files."""

from collections.abc import Buffer, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Literal

from lda_cluster.cluster.tracker import FileTracker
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
    """The highest order number among these files or subjects, or 0."""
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
    """Arrange each block's `packed_tables` as an owner's file holds them: table by table, then block by block."""
    return [data for of_one_table in zip(*packed, strict=True) for data in of_one_table]


def packed_tables(block: Block) -> list[Buffer]:
    return [b"" if (rows := getattr(block, table)) is None else rows.packed().data for table in TABLES]


@dataclass(frozen=True, eq=False)
class TaskSet:
    """The tasks of one step. A task's output depends on its inputs alone, so any worker can do it again."""

    serial: int
    step: dict[str, Any]
    model: Model  # without rows
    source: Layout  # of the blocks that it starts from
    spans: list[Span]  # a map task for each
    target: Layout | None  # an update task for each of its owners
    workers: dict[str, str] = field(default_factory=dict)  # by task; a task's name is its output's subject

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
    def from_plain(cls, plain: dict[str, Any]) -> TaskSet:
        parts: dict[str, Any] = {name: plain[name] and Layout(**plain[name]) for name in ("source", "target")}
        parts |= {"model": Model(**plain["model"]), "spans": list(map(tuple, plain["spans"]))}
        return cls(**plain | parts)


@dataclass(frozen=True, eq=False)
class ReadTask:
    """A task that reads one piece of the input. It has a TaskSet's attributes, so that it is dispatched like one."""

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
    """All the tasks that the workers should do now. Each order replaces the last."""

    number: int
    instruction_set: str = ""
    task_sets: Sequence[TaskSet | ReadTask] = ()  # the previous and the current step, or pieces of input
    rejected: list[str] = field(default_factory=list)  # files that were found damaged

    def write(self, tracker: FileTracker, *, announce: bool = True) -> int:
        """Returns the file's size."""
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        size = tracker.put(file_name(order_subject(self.number)), [to_message(plain)], announce=announce)
        tracker.transport.delete(file_name(order_subject(self.number - 1)))
        return size

    @cached_property
    def subjects(self) -> set[str]:
        """The subjects of its tasks' inputs and outputs."""
        return {subject for task_set in self.task_sets for subject in (*task_set.inputs, *task_set.workers)}

    def outdates(self, subject: str) -> bool:
        """Whether neither this order nor a later one needs the subject's files."""
        if subject in self.subjects:
            return False
        if subject.startswith(ORDER_PREFIX):
            return newest_order([subject]) < self.number
        serial = subject.partition(".")[0]
        return serial.isdecimal() and bool(self.task_sets) and int(serial) <= self.task_sets[-1].serial

    @classmethod
    def from_message(cls, message: Buffer) -> Order:
        plain = from_message(message)
        task_sets = [TaskSet.from_plain(each) if "step" in each else ReadTask(**each) for each in plain["task_sets"]]
        return cls(**plain | {"task_sets": task_sets})


@dataclass(frozen=True)
class Answer:
    """What a worker sends in place of outputs if it cannot read a file, lacks its token assignments, or has failed.

    For `doctor` it answers "listed" or "notified", by how it learns of orders, and names any fault of its mount.
    """

    kind: Literal["damaged", "state_lost", "failed", "listed", "notified"]
    message: str = ""
    file: str = ""  # the damaged one

    def write(self, tracker: FileTracker, number: int, worker: str) -> None:
        tracker.put(file_name(answer_subject(number, worker), worker), [to_message(self)])

    @classmethod
    def read(cls, tracker: FileTracker, name: str) -> Answer:
        return cls(**from_message(tracker.transport.get(name, range(1))[0]))
