from pathlib import Path
from typing import TYPE_CHECKING

import click

from lda_cluster.cli.common import PATH, command, quoted, show
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.training import settings_options
from lda_cluster.interrupts import finish_once
from lda_cluster.paths import exists

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.methods.settings import Settings


@command
@click.argument("corpus", type=PATH, default="corpus")
@click.option("--out", type=PATH, default="run", metavar="RUN", help="The folder for the model and its checkpoints.")
@settings_options()
@placement_options
@click.option("--checkpoint-seconds", type=click.FloatRange(0), default=15.0, help="How often progress is saved.")
@click.option("--detach", is_flag=True, help="Do not wait for a job that is submitted to Slurm.")
def train(
    corpus: Path, out: Path, settings: Settings, placement: Placement, checkpoint_seconds: float, detach: bool
) -> None:
    """Train a topic model. The same command resumes an interrupted run.

    \b
    Examples:
      ldacluster train corpus --out run --topics 50
      ldacluster train corpus --out run --nodes 90 --hosts 'node[01-90]'
    """
    from lda_cluster.cluster.submit import submit_to_slurm
    from lda_cluster.store.run import Run
    from lda_cluster.training import train as training

    job, model_path = None, Run(out).model_path
    finish_once(lambda: exists(model_path))  # a finished run is not opened again, so its checkpoints would stay

    def hand_over() -> bool:
        nonlocal job
        job = submit_to_slurm(placement, out, detach)
        return job is not None

    run = training.train(corpus, out, settings, placement, checkpoint_seconds, hand_over)
    if job is None:
        result = run.progress()
        seconds = sum(record["seconds"] for record in result["iterations"])
        done = f"Trained {result['topics']:,} topics in {len(result['iterations']):,} iterations and {seconds:.1f} s."
        show(result, f"{done} See them with: ldacluster topics {quoted(out)}", summary=True)
    elif detach:
        show({"job": job}, f"Submitted job {job}.")
