"""`rerun` and its rollback. A night without changes imports little and reads no document."""

from collections.abc import Callable
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.ingest.provenance import count_documents
from lda_cluster.options import take
from lda_cluster.paths import exists, is_folder, is_link
from lda_cluster.rerun.home_log import file_log, locked_with_log
from lda_cluster.rerun.job import Job
from lda_cluster.store.corpus import Manifest
from lda_cluster.store.home import Home, Version
from lda_cluster.store.ledger import Ledger, Stamp


def rerun(home: Home, job: Job, submit_job: Callable[[], bool] = lambda: False) -> dict[str, Any] | None:
    """Bring the home up to date, and return the change report.

    `submit_job` is called if there is work to do. If it returns True, another process has done the work, and the result
    is None.
    """
    job.check(home.folder)
    with locked_with_log(home):
        files, recipe, current = job.survey(home), job.recipe(), home.current()
        if current and _is_up_to_date(current, list(files), recipe):
            documents = count_documents(Manifest.read(current.corpus_folder))
            unchanged = {"status": "unchanged", "added": 0, "revised": 0, "deleted": 0, "documents": documents}
            return _finish(home, job, unchanged)
    if submit_job():
        return None

    from lda_cluster.rerun.draft import build

    with locked_with_log(home):
        return _finish(home, job, build(home, job, files, recipe))


def _is_up_to_date(version: Version, stamps: list[Stamp], recipe: dict[str, Any]) -> bool:
    ledger = Ledger.read(version.ledger_path, lines=False)
    return ledger.recipe == recipe and [entry.stamp for entry in ledger.entries] == stamps


def _finish(home: Home, job: Job, report: dict[str, Any]) -> dict[str, Any]:
    current, draft = home.current(), Version(home.draft)
    if report["status"] == "refused":
        home.keep_refused()
        home.discard(home.work)
        file_log.info("Refused the new model.\n%s", Version(home.refused).summary())
    elif report["status"] == "published":
        if current:
            _copy_labels(current, draft)  # They may have been edited during training, and the report shows them.
        _write_outputs(draft, job)
        if current:
            _copy_labels(current, draft)  # They may have been edited again meanwhile.
        current = home.publish(draft.model().next_topic_id)
        file_log.info("Published version %d.\n%s", current.number, current.summary())
    elif current:
        _write_outputs(current, job)
        file_log.info("Nothing has changed.")
    if report["status"] != "refused":
        home.tidy(job.keep)
    assert current is not None
    return report | {"version": current.number}


def _write_outputs(version: Version, job: Job) -> None:
    """Write the tables and the report that the version lacks."""
    tables = [path for path in map(version.table_path, job.tables) if not exists(path)]
    if tables:
        from lda_cluster.analysis.infer import Inference
        from lda_cluster.analysis.tables import write_table
        from lda_cluster.cluster.placement import Placement

        placement = Placement(job.placement.threads)
        for path in tables:
            write_table(Inference(version.model(), version.corpus(), placement=placement, scratch=path.parent), path)
    if job.report is not None and not exists(version.report_path):
        from lda_cluster.analysis.options import ReportOptions
        from lda_cluster.analysis.report import write_report
        from lda_cluster.store.themes import themed

        trained = version.model()
        if job.report.get("themes") and exists(version.themes_path):  # A first version has no themes yet.
            trained = themed(trained, version.themes())
        write_report(version, version.report_path, take(ReportOptions, dict(job.report)), trained)


def _copy_labels(source: Version, target: Version) -> None:
    """Copy the themes, and the labels of the topics that both versions have."""
    theirs, ours = source.model(), target.model()
    shared = set(theirs.topic_ids.tolist()) & set(ours.topic_ids.tolist())
    if exists(source.themes_path):
        target.write_themes(source.themes())
    if exists(source.labels_path):
        seeded = set(ours.seeded.values()) - set(theirs.seeded.values())
        own = {id_: label for id_, label in ours.labels.items() if id_ not in shared or id_ in seeded}
        target.write_labels({id_: label for id_, label in theirs.labels.items() if id_ in shared} | own)


def roll_back(home: Home, number: int | None = None) -> int:
    """Make a kept version the current one; by default, the one before it."""
    if not home.numbers():
        raise InputError(f"{home.folder} has no versions to roll back to.")
    with locked_with_log(home):
        numbers, current = home.numbers(), Version(home.link) if is_link(home.link) and is_folder(home.link) else None
        if number is None:
            number = max((n for n in numbers if current is None or n < current.number), default=None)
        if number is None or number not in numbers:
            wanted = "earlier version" if number is None else f"version {number}"
            raise InputError(
                f"{home.folder} has no {wanted}. The versions that it keeps are: {', '.join(map(str, numbers))}."
            )
        if current:
            _copy_labels(current, home.version(number))
        home.point_to(number)
        file_log.info("Rolled back to version %d.", number)
    return number
