"""Model-written sentences, and a made-up language that no model knows."""

import random

import pytest

from afrocorpus.identification import load_identifier

SENTENCES = {
    "swa": "Wakulima wa kijiji hiki wanasema kwamba mvua imechelewa sana mwaka huu.",
    "hau": "Manoman ƙauyen sun ce ruwan sama bai zo da wuri ba a wannan shekarar.",
    "yor": "Àwọn àgbẹ̀ tí ó wà ní abúlé náà sọ pé òjò kò tètè rọ̀ ní ọdún yìí.",
    "zul": "Abalimi bakule ndawo bathi imvula ifike sekwephuzile kakhulu kulo nyaka futhi manje.",
    "amh": "የመንደሩ ገበሬዎች በዚህ ዓመት ዝናቡ በጣም ዘግይቷል ብለው ይናገራሉ።",
    "eng": "The farmers of this village say that the rain has come very late this year.",
    "fra": "Les paysans de ce village disent que la pluie est arrivée très tard cette année.",
}


@pytest.fixture(scope="session")
def sentences():
    return SENTENCES


@pytest.fixture(scope="session")
def identifier():
    return load_identifier()


@pytest.fixture(scope="session")
def invented():
    chance = random.Random(1)
    syllables = [c + v for c in ("zv", "q", "tl", "xr", "pf", "dh") for v in ("oa", "u", "ei", "y")]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 3))) for _ in range(900)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(chance.choices(words, weights, k=12)).capitalize() + "." for _ in range(500)]
