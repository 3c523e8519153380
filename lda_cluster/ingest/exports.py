"""The exports whose columns are known. A table is taken for the first one whose identifying columns it has.

Names are compared without case, spaces or punctuation. Where an entry names no column, the general names apply.
"""

from typing import NamedTuple


class Export(NamedTuple):
    name: str
    marks: tuple[str, ...]  # the columns that identify it
    titles: tuple[str, ...] = ()
    bodies: tuple[tuple[str, ...], ...] = ()  # for each part of the text, the columns that may hold it
    ids: tuple[str, ...] | None = None
    seconds: str | None = None  # a column of Unix times
    heading_id: str | None = None  # a pattern for the id cell of a further heading, below the header
    bibliographic: bool = True  # its other columns are never the text, so without abstracts there are only titles


JATS = "front.article-meta."
TWEET = (
    *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text"),
    *("extended_tweet.full_text", "note_tweet.text", "full_text", "text"),
)

EXPORTS = (
    # In these two, `ID` holds keywords.
    Export("Web of Science", ("TI", "UT"), ids=("UT",)),
    Export("Web of Science", ("TI", "DE", "ID"), ids=()),
    Export("Web of Science", ("Article Title", "UT (Unique WOS ID)"), ids=("UT (Unique WOS ID)",)),
    Export("Scopus", ("Title", "EID"), ids=("EID",)),
    Export("Dimensions", ("Title", "Publication ID"), ids=("Publication ID",)),
    Export("PubMed", ("Title", "PMID", "Journal/Book"), ids=("PMID",)),
    Export("Lens", ("Title", "Lens ID"), ids=("Lens ID",)),
    Export("Zotero", ("Title", "Key", "Item Type"), ids=("Key",)),
    Export("BibTeX", ("citation key", "entry type"), ids=("unique-id", "doi")),  # keys such as Smith2020 repeat
    Export("EndNote", ("titles.title", "rec-number"), titles=("titles.title",), ids=()),
    Export("OpenAlex", ("display_name", "publication_year"), titles=("title", "display_name")),
    Export("OpenAlex", ("display_name", "abstract", "doi"), titles=("title", "display_name")),
    Export("Springer", ("Item Title", "Item DOI"), titles=("Item Title",), ids=("Item DOI",)),
    Export("Atom", ("title", "summary", "updated"), bodies=(("content", "summary"),)),
    Export("RSS", ("title", "description", "encoded"), bodies=(("encoded", "description"),)),
    Export("Crossref", ("title", "DOI", "member"), ids=("DOI",)),
    Export(
        "JATS",
        (f"{JATS}title-group.article-title",),
        titles=(f"{JATS}title-group.article-title",),
        bodies=((f"{JATS}abstract",), ("body",)),
        ids=(),
    ),
    Export("Reddit", ("created_utc",), ("title",), (("selftext", "body"),), seconds="created_utc", bibliographic=False),
    Export("Twitter", ("truncated", "id"), bodies=(TWEET,), ids=("id_str", "id"), bibliographic=False),
    Export("Twitter", ("edit_history_tweet_ids",), bodies=(TWEET,), bibliographic=False),
    Export("Slack", ("type", "ts", "text"), ids=(), seconds="ts", bibliographic=False),
    Export(
        "Qualtrics",
        ("StartDate", "ResponseId"),
        ids=("ResponseId",),
        heading_id=r"Response\s?ID|\{.*",
        bibliographic=False,
    ),
    Export(
        "SurveyMonkey",
        ("Respondent ID", "Collector ID"),
        ids=("Respondent ID",),
        heading_id="",
        bibliographic=False,
    ),
)
