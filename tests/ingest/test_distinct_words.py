"""Only the inflections of one word are joined, and kinds, acronyms and names stay apart."""

# ruff: noqa: RUF001 (Cyrillic letters are meant)

import lzma
import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simplemma.strategies import DefaultDictionaryFactory

from lda_cluster.errors import InputError
from lda_cluster.ingest import dictionaries, languages
from lda_cluster.ingest.batch import batches_of
from lda_cluster.ingest.encoder import Encoder
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.phrases import _best_of_overlapping
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.preprocessing_choice import choose_preprocessing
from lda_cluster.kernels.lemmas import Dictionary

# The forms of one word have slashes between them.
WORDS = {
    "english": """
        tumor/tumors policy/policies study/studies/studied/studying mouse/mice child/children meeting/meetings
        cytokine/cytokines lymphokine/lymphokines tachyarrhythmia/tachyarrhythmias upregulate/upregulated/upregulates
        overexpress/overexpressed cornea/corneas university/universities universe import/imported important hepatitis
        hepatic organ organic organization general generate generous experiment experience new news animal animation
        span spin
    """,
    "german": """
        Bau/Baus Bauer/Bauern Förderung/Förderungen Forderung/Forderungen schön/schöne/schönen Haus/Häuser/Häusern
        Frage/Fragen fragen/fragte/gefragt Weg/Wege Würde Zahl/Zahlen zahlen zählen Kuchen Küche/Küchen Wand/Wände
        Klimaschutzgesetz/Klimaschutzgesetzes Quantenrechnerfirma/Quantenrechnerfirmen Bürger Burg
    """,
    "russian": """
        ячейка/ячейки/ячеек/ячейками строка/строки/строк данные/данных выбор/выбора выбрать/выберите мир/мира
        вес/веса весна/весной стол/стола столь пар/паром партия цель/цели целый новый/нового чёрный/черного/чёрного
        год/года/году время/времени жизнь/жизни
    """,
}


def encoded(batches, preprocessing):
    """Each document's words, as they are shown; and all terms."""
    encoder = Encoder(preprocessing)
    bags = [bag.bags for texts in batches for bag in encoder.encode(batches_of(("", text, {}) for text in texts))]
    shown = np.array(encoder.spellings(), object)
    words = [shown[bag.words[start:stop]].tolist() for bag in bags for start, stop in pairwise(bag.offsets)]
    return words, encoder.lexicon.terms


def words_of(*texts, language="english", **options):
    words, _ = encoded([texts], choose_preprocessing(TextOptions(language=language, **options), []))
    return " | ".join(map(" ".join, words))


@pytest.mark.parametrize("language", WORDS)
def test_only_inflections_are_joined(language):
    words = [word.split("/") for word in WORDS[language].split()]
    found = words_of(*(", ".join(["", *forms]) for forms in words), language=language).split(" | ")
    assert [(forms, shown) for forms, shown in zip(words, found, strict=True) if shown not in forms] == []
    assert len(set(found)) == len(words)


def test_snowball_is_an_option():
    assert words_of("import important", stem="snowball") == "import"
    assert words_of("Förderung Forderung", language="german", stem="de") == "Förderung"
    assert words_of("hearing aids and AIDS, type 2", stem="snowball") == "hearing aids AIDS type_2"


@pytest.mark.parametrize("language", sorted({*languages.STEMMED} - {"porter", "dutch_porter", "earlymodernenglish"}))
def test_every_stemmed_language_has_a_default(language):
    without_dictionary = language in ("basque", "nepali", "sesotho", "tamil", "yiddish")
    assert bool(dictionaries.edition(language)) != without_dictionary
    if without_dictionary:
        assert choose_preprocessing(TextOptions(language=language), []).stem == language
        with pytest.raises(InputError, match="--stem lemma needs a --language"):
            choose_preprocessing(TextOptions(language=language, stem="lemma"), [])


def test_other_languages():
    assert words_of("hepatitis B with Q cure", language="none") == "hepatitis_b with cure"
    assert words_of("los niños y el niño con hepatitis B, diabetes tipo 2", language="es") == (
        "niños hepatitis_b diabetes tipo_2"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Type 1 diabetes and type 2 diabetes", "type_1 diabetes type_2"),
        ("hepatitis B virus or hepatitis C.", "hepatitis_b virus hepatitis_c"),
        ("vitamin D, vitamin K and vitamin A", "vitamin_d vitamin_k vitamin_a"),
        ("T cells, human B cells and a T-cell", "t_cells human b_cells"),
        ("hepatitis A, B and C; T and B cells", "hepatitis_a hepatitis_b hepatitis_c t_cells b_cells"),
        ("types 1 and 2; stage I or stage IV", "types_1 types_2 stage_i stage_iv"),
        ("vitamin d and t cells", "vitamin_d t_cells"),
        # No list has these.
        (
            "Cyclosporin A was given with troponin T and angiotensin II",
            "cyclosporin_a given troponin_t angiotensin_ii",
        ),
        ("Amphotericin B cures a Q fever", "amphotericin_b cures q_fever"),
        ("caspase 3 is cut, and caspase 3 activity falls", "caspase_3 cut activity falls"),
        # Nothing here names a kind.
        ("John F. Kennedy, Smith J et al., and Jones K, against E. coli", "john kennedy Smith Jones coli"),
        ("a) salt b) sugar (c) flour; A. eggs", "salt sugar flour eggs"),
        ("A cell that I think is a type a doctor knows", "cell think type doctor knows"),
        ("risk (p < 0.05, n = 12) in group N = 4", "risk group"),
        ("see figure 2, Table B and figure 2 on day 3", "see figure table day"),
        ("stage 3 years later, grade 2.5, class 10%, 37 degrees C", "stage years later grade class degrees"),
        ("3 in group 1 and 9 in group 2", "group_1 group_2"),
        ("the patient's cells", "patient cells"),
    ],
)
def test_kinds(text, words):
    assert words_of(text) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("AIDS needs aid, and hearing aids", "AIDS needs aid hearing"),
        ("all with ALL or MS have no NO, says the WHO", "ALL MS NO WHO"),
        ("children with Down syndrome sat down", "children Down syndrome sat"),
        ("a turkey in Turkey, the gates of Bill Gates", "turkey Turkey gates Bill Gates"),
        ("DNA and dna, two RCTs and an RCT, ACEs and an ace", "dna rct ACE ace"),
        ("Down came rain. All aids help. No turkey: Turkey roasts", "came rain aids help turkey roasts"),
        ("ALL HEARING AIDS ARE DOWN", "hearing aids"),
        ("NO WAY", "way"),
        ("ALL AIDS FOR THE DEAF We fitted them", "aids deaf fitted"),
        ("Prices Go Down as AIDS Drugs Arrive", "prices go AIDS drugs arrive"),
        ("AIMS: We aim. METHODS We use a method.", "aims methods"),
        ("Down syndrome is common. We saw Down syndrome.", "Down syndrome common saw"),
        ("AIDS, ALL", "AIDS ALL"),
        ("United States troops united", "United States troops united"),
    ],
)
def test_capitals(text, words):
    assert words_of(text) == words


def test_german_and_russian_sentences():
    text = "Der Weg zur Würde wurde schon lang, ist gesagt worden. Würde er weg sein? Typ 2 und Vitamin D."
    assert words_of(text, language="german") == "Weg Würde lang Typ_2 Vitamin_d"
    assert words_of("Würde er weg sein? DAS HAUS. Die Häuser", language="german") == "Haus"
    text = "В клетках вирус гепатита В и гепатита С, витамин в пище, диабет 2 типа"
    assert words_of(text, language="russian") == "клетках вирус гепатита_в гепатита_с витамин пище диабет 2_типа"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"extra_stopwords": "aid"}, "AIDS type_2 type_1 China ALL"),
        ({"extra_stopwords": "AIDS"}, "aid type_2 type_1 China ALL"),
        ({"extra_stopwords": "type 2,china,all"}, "aid AIDS type_1"),
        ({"extra_stopwords": "AID,CHINA"}, "AIDS type_2 type_1 ALL"),
        ({"stopwords": ["all", "in", "China", "type_1", "and"]}, "aid AIDS type_2 ALL"),
    ],
)
def test_stop_entries_get_the_same_treatment(options, words):
    assert words_of("aid and AIDS, type 2 and type 1 in China, all ALL", **options) == words


PIECES = "type 2 hepatitis B T cells and , . \n AIDS aids ALL all Down the A I caspase 3 Turkey II % é"
TEXTS = st.lists(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join), max_size=6)


@settings(max_examples=25)
@given(TEXTS)
def test_a_document_has_the_same_words_whatever_is_read_with_it(texts):
    chosen = choose_preprocessing(TextOptions(language="english", stem="none"), [])
    together = encoded([texts], chosen)
    assert encoded([[text] for text in texts], chosen) == together
    assert [encoded([[text]], chosen)[0][0] for text in texts] == together[0]


def test_the_commoner_of_two_overlapping_phrases_wins(corpus_of):
    filler = [" ".join(f"w{number}x{place}" for place in range(9)) for number in range(30)]
    texts = ["acute myocardial infarction"] * 12 + ["myocardial infarction"] * 6 + filler
    found = corpus_of(texts, phrases=True)
    assert found.bags[0] == {"acute": 1, "myocardial_infarction": 1}
    earlier = Preprocessing(phrases=found.corpus.manifest.preprocessing["phrases"])
    assert encoded([texts[:1]], earlier)[0] == [["acute_myocardial", "infarction"]]


def test_overlapping_phrases_are_taken_in_order_of_rank():
    generator = random.Random(0)
    for _ in range(200):
        places = sorted(generator.sample(range(20), generator.randrange(20)))
        ranks, taken = generator.sample(range(20), len(places)), set()
        for _, place in sorted(zip(ranks, places, strict=True)):
            taken |= {place} if taken.isdisjoint([place - 1, place + 1]) else set()
        found = _best_of_overlapping(np.array(places, int), np.array(ranks, int))
        assert found.tolist() == [place in taken for place in places]


def test_an_earlier_record_keeps_its_treatment():
    recorded = {"language": "english", "stem": "english", "stopwords": ["all", "and"], "version": 1}
    earlier = Preprocessing.from_dict(recorded)
    words, terms = encoded([["import and important, AIDS aid ALL type 2 hepatitis B"]], earlier)
    assert (words, terms) == ([["import", "aids", "type", "hepatitis"]], ["import", "aid", "type", "hepat"])
    assert earlier.to_dict()["version"] == 1 and "context" not in earlier.to_dict()


def test_another_dictionary_is_refused():
    recorded = choose_preprocessing(TextOptions(language="english"), []).to_dict()
    # A new edition would change the words of stored corpora.
    assert (recorded["version"], recorded["dictionary"]) == (3, "simplemma==2.0.0 29d58aca76b58077")
    with pytest.raises(InputError, match=r"pip install simplemma==1\.9"):
        Encoder(Preprocessing.from_dict(recorded | {"dictionary": "simplemma==1.9 0123"}))


def test_the_dictionary_is_read_as_its_library_reads_it():
    data, theirs = lzma.decompress(dictionaries._packed("english")), DefaultDictionaryFactory().get_dictionary("en")
    ours, lemmas = Dictionary(data), set(theirs.values())
    assert [form for form, lemma in theirs.items() if ours.get(form) != lemma] == []
    assert set(filter(ours.has_lemma, theirs)) == lemmas.intersection(theirs)
    assert ours.get("zzzz") is None
    with pytest.raises(ValueError, match="not a dictionary"):
        Dictionary(data[:-9])
