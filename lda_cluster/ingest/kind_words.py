"""The words that decide whether a letter or number names a kind. A corpus records those of its language."""

ENGLISH = {
    # Nouns that a letter or number follows.
    "heads": """
        type types subtype subtypes serotype serotypes genotype genotypes stage stages grade grades phase phases class
        classes category categories tier tiers group groups serogroup zone zones complex factor factors hepatitis
        influenza vitamin vitamins chromosome chromosomes trisomy exon exons intron codon interleukin
    """,
    # Nouns that follow a letter.
    "tails": """
        cell cells lymphocyte lymphocytes helper lymphoblasts wave waves ray rays chromosome chromosomes protein
        proteins peptide antigen antigens allele alleles channel channels phase segment terminus terminal test tests
        score scores value values axis
    """,
    # What these number is a part of the document, or a time.
    "references": """
        figure figures fig figs table tables tab appendix panel section chapter part page ref reference equation eq step
        item note line column row volume vol experiment study example day week month year hour
    """,
    # A number before these is an amount.
    "units": """
        percent per times fold years year months month weeks week days day hours hour hr minutes min
        mg mcg microg micrograms mug μg ng ml kg cm mm mmol mmhg iu
    """,
    "conjunctions": "and or versus vs et",
}

GERMAN = {
    "heads": """
        typ typs typen subtyp stufe stadium grad phase klasse kategorie gruppe zone faktor hepatitis influenza vitamin
        chromosom trisomie
    """,
    "tails": "zelle zellen",
    "references": """
        abbildung abb tabelle tab anhang anlage abschnitt kapitel teil seite absatz buchstabe punkt herr herrn frau
    """,
    "units": "prozent jahre jahren monate monaten wochen tage tagen stunden minuten euro millionen milliarden",
    "conjunctions": "und oder",
}

RUSSIAN = {
    "heads": """
        тип типа типу типом типе типы типов стадия стадии стадию стадией степень степени фаза фазы фазе фазу класс
        класса классе категория категории группа группы группе группу фактор фактора гепатит гепатита гепатиту гепатитом
        гепатите грипп гриппа витамин витамина витамину витамином витамине хромосома хромосомы
    """,
    "tails": "клетка клетки клеток клетками лимфоциты лимфоцитов",
    # Nouns that follow a number, as in `диабет 2 типа`.
    "numbered": "типа стадии степени фазы класса категории группы",
    "references": "рисунок рисунке рис таблица таблице табл приложение приложении раздел разделе глава главе",
    "units": "лет года год месяцев месяца недель недели дней дня часов часа минут раз раза процентов",
    "conjunctions": "и или",
}

# The same few nouns, as most other languages in the Latin script spell them.
OTHERS = {
    "heads": """
        type typ tip tipo tipus tyyppi típus typu stade stadio estadio estádio stadium phase fase faza grade grado grau
        classe clase klasse groupe grupo gruppo groep hepatitis hepatite hépatite epatite hepatit vitamin vitamina
        vitamine
    """,
    "references": "figure figura figuur figur fig tableau tabla tabela tabella tabel annexe anexo",
}


def kind_words(language: str) -> dict[str, list[str]]:
    lists = {"english": ENGLISH, "german": GERMAN, "russian": RUSSIAN}.get(language, OTHERS)
    return {name: words.split() for name, words in lists.items()}
