"""How the time of the main commands falls with more threads, and with more local workers."""

import shutil

from scripts.bench.inputs import Input
from scripts.bench.timing import CORES, print_table, rounded, time_command


def measure(source: Input, topics: int) -> None:
    numbers = sorted({2**power for power in range(CORES.bit_length())} | {CORES})
    layouts = [["--threads", n] for n in numbers] + [["--nodes", n, "--threads", 1] for n in numbers]
    commands = [["split", source.path], ["train", "--topics", topics], ["infer", "--out", "topics.parquet"]]
    folder, times = source.work / "scaling", {}
    for layout in layouts:
        folder.mkdir()
        name = " ".join(map(str, layout))
        times[name] = [time_command(*command, *layout, cwd=folder).seconds for command in commands]
        shutil.rmtree(folder)
    alone = times["--threads 1"]
    rows = [
        [f"`{name}`", *(f"{rounded(own)} ({one / own:.2f})" for own, one in zip(seconds, alone, strict=True))]
        for name, seconds in times.items()
    ]
    caption = f"{topics:,} topics in {source.description}: seconds, and in brackets the speed-up over one thread."
    print_table(f"scaling-{source.name}", caption, ["Options", *(f"`{command[0]}`" for command in commands)], rows)
