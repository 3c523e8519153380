from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, HeadedOption, command, quoted, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.training import settings_of
from lda_cluster.cluster.placement import Placement
from lda_cluster.interrupts import finish_once
from lda_cluster.methods.settings import Settings
from lda_cluster.paths import exists
from lda_cluster.training.options import CheckpointOptions


@command
@click.argument("corpus", type=PATH, default="corpus")
@click.option("--out", type=PATH, default="run", metavar="RUN", help="Write the model into this folder.")
@options_of(CheckpointOptions, Settings)
@placement_options
@click.option(
    "--detach",
    cls=HeadedOption,
    heading=Placement.HEADING,
    is_flag=True,
    help="Return as soon as the job is submitted to Slurm, and do not wait for it.",
)
def train(
    corpus: Path, out: Path, placement: Placement, checkpoint_seconds: float, detach: bool, **options: Any
) -> None:
    """Train a topic model on a corpus.

    If training is interrupted, repeat the command to resume it. CORPUS is the folder that split wrote, and is
    `corpus` by default.

    \b
    Examples:
      ldacluster train corpus --out run --topics 50
      ldacluster train corpus --out run --nodes 90 --hosts 'node[01-90]'
    """
    from lda_cluster.cluster.submit import submit_to_slurm
    from lda_cluster.store.run import Run
    from lda_cluster.training import train as training

    job, model_path = None, Run(out).model_path
    # Signals are ignored once the model is written, so that the command can still remove the checkpoints.
    finish_once(lambda: exists(model_path))

    def submit_job() -> bool:
        nonlocal job
        job = submit_to_slurm(placement, out, detach)
        return job is not None

    run = training.train(corpus, out, settings_of(options), placement, checkpoint_seconds, submit_job)
    if job is None:
        result = run.progress()
        seconds = sum(record["seconds"] for record in result["iterations"])
        done = f"Trained {result['topics']:,} topics in {len(result['iterations']):,} iterations and {seconds:.1f} s."
        show(result, f"{done} To see them, run: ldacluster topics {quoted(out)}", summary=True)
    elif detach:
        show({"job": job}, f"Submitted job {job}.")
