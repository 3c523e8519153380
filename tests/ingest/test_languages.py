"""Telling the language of a text."""

import pytest

from lda_cluster.ingest.languages import language_of

ENGLISH = "The houses of the town are not old, but this one is, and we have lived in it with the children for years. "
GERMAN = "Die Häuser der Stadt sind nicht alt, aber das Haus ist es, und wir wohnen mit den Kindern in dem Haus. "
HEBREW = "הילדים של השכנים גרים עם ההורים בבית ישן, אבל הם לא רוצים לעבור אל העיר כי זה רחוק מאוד. "
HINDI = "शहर के घर पुराने नहीं हैं, लेकिन यह घर बहुत पुराना है और हम इस में बच्चों के साथ रहते हैं। "


@pytest.mark.parametrize(
    ("text", "language"),
    [(ENGLISH, "english"), (GERMAN, "german"), (GERMAN.upper(), "german"), (HEBREW, "hebrew"), (HINDI, "hindi")],
)
def test_one_sentence_is_enough(text, language):
    assert language_of(text) == language


def test_the_commoner_language_wins_wherever_it_stands():
    assert language_of(ENGLISH * 100 + GERMAN * 300) == "german"
    assert language_of(GERMAN * 100 + ENGLISH * 300) == "english"


@pytest.mark.parametrize("text", ["", "1 2 3", "\0\ud800\uffff", "IL-6 IL-10 p53 CD4", "bone graft heals " * 500])
def test_a_few_words_are_not_taken_for_a_foreign_language(text):
    assert language_of(text) in (None, "english")


def test_a_vocabulary_needs_no_stop_words():
    starts = "haus stadt schul wirtschafts regierungs bundes arbeits gesundheits umwelt verkehrs landes kinder steuer"
    ends = "politik gesetz ausschuss bericht leitung zeit recht ordnung förderung gebäude planung schutz kosten wesen"
    ends += " verwaltung entwicklung"
    assert language_of(" ".join(start + end for start in starts.split() for end in ends.split())) == "german"
