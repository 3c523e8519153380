"""Input that is lost by accident is not taken for deletions."""

import gzip

import pytest

from lda_cluster.errors import InputError
from lda_cluster.rerun.changes import InputReader
from lda_cluster.rerun.job import Job
from lda_cluster.rerun.rerun import rerun
from tests.rerun.sites import QUICK, counts, documents


@pytest.mark.parametrize("loss", ["removed", "emptied", "cut", "cut gzip", "unmounted", "gone"])
def test_missing_input_is_not_a_mass_deletion(site, loss):
    path = site.input / "b.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    path.unlink()
    if loss in ("emptied", "cut"):
        path.write_bytes(b"".join(lines[: 50 * (loss == "cut")]))
    elif loss == "cut gzip":
        path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(b"".join(lines))[:-100])
    elif loss != "removed":
        (site.input / "a.jsonl").unlink()
        if loss == "gone":
            site.input.rmdir()
    with pytest.raises(InputError) as error:
        site.call()
    message = str(error.value)
    assert str(path if site.input.joinpath("a.jsonl").exists() else site.input) in message
    assert "is version 1" in message
    assert site.home.numbers() == [1]


def test_lost_input_exits_with_2(tiny):
    (tiny.input / "a.jsonl").write_text("")
    tiny.configure(topics=QUICK.topics, iterations=QUICK.iterations)
    assert "a.jsonl has lost its end" in tiny.cron(status=2).stderr


def test_deletions_up_to_a_tenth_pass_and_more_can_be_allowed(site):
    site.write("b", dict(list(documents(200, first=800).items())[1::2]))
    assert counts(site.call()) == ("published", 0, 0, 100, 900)
    (site.input / "b.jsonl").unlink()
    with pytest.raises(InputError, match="--allow-deletions"):
        site.call()
    assert counts(site.call(allow_deletions=True)) == ("published", 0, 0, 100, 800)


def corrected(texts, count):
    return {id_: f"{text} corrected" for id_, text in list(texts.items())[:count]}


@pytest.mark.parametrize("inputs", [["base", "mounted"], ["base", "mounted/*.jsonl"], ["."]])
def test_an_empty_mount_point_is_named_however_little_it_held(empty, inputs):
    def call(**options):
        return rerun(empty.home, Job([empty.input / name for name in inputs], settings=QUICK, **options))

    for folder in ("base", "mounted"):
        (empty.input / folder).mkdir()
    empty.write("base/a", documents(300))
    empty.write("mounted/b", corrected(documents(300), 2))
    call()
    (empty.input / "mounted/b.jsonl").unlink()
    with pytest.raises(InputError, match=r"2 revisions or deletions undone\. \S*/mounted\S* (has no files|is empty)"):
        call()
    assert counts(call(allow_deletions=True, force=True)) == ("published", 0, 2, 0, 300)


def test_undone_revisions_count_as_lost(site):
    site.write("c", corrected(documents(800), 60) | documents(60, first=2000))
    site.call()
    (site.input / "c.jsonl").unlink()
    with pytest.raises(InputError, match=r"60 of 1,060 .* 60 revisions .*c\.jsonl is gone"):
        site.call()


@pytest.mark.parametrize("ids", [True, False])
def test_a_file_that_has_lost_only_its_end_needs_consent(empty, ids):
    def write(items):
        if ids:
            empty.write("a", dict(items))
        else:
            (empty.input / "a.txt").write_text("".join(f"{text}\n" for _, text in items))

    items, options = list(documents(200).items()), {} if ids else {"format": "lines"}
    write(items)
    empty.call(options, QUICK)
    write(items[:186])
    with pytest.raises(InputError, match="lost its end: it has 186 records, and had 200"):
        empty.call(options, QUICK)
    assert empty.call(options, QUICK, allow_deletions=True, force=True)["deleted"] == 14
    write(items[:50] + items[51:186])
    assert empty.call(options, QUICK, force=True)["documents"] == 185


def test_a_file_that_changes_while_it_is_read_needs_consent(site, monkeypatch):
    read = InputReader.read

    def read_during_a_copy(reader, files):
        read(reader, files)
        with (site.input / "c.jsonl").open("a") as file:
            file.write("\n")

    site.write("c", documents(10, first=2000))
    monkeypatch.setattr(InputReader, "read", read_during_a_copy)
    with pytest.raises(InputError, match=r"c\.jsonl changed while it was read"):
        site.call()
    assert site.call(allow_deletions=True)["added"] == 10
