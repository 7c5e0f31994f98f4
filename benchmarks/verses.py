"""English with Wolaytta, Dawro, Gamo and Gofa in Latin script, split 70:10:20 by verse."""

from pathlib import Path

from corpora import DATA

import afrocorpus

BIBLES = {"wal": "wal-wal", "dwr": "dwr-dwrNT", "gmv": "gmv-gmvggm", "gof": "gof-gofwftw"}


def omotic_corpus(folder: Path) -> Path:
    """It is made once. A verse is in the same split in every language."""
    corpus, bibles = folder / "corpus", DATA / "bible/ebible"
    if not corpus.exists():
        for lang, name in BIBLES.items():
            sides = bibles / "eng-engwebp.txt.gz", bibles / f"{name}.txt.gz"
            afrocorpus.align(*sides, folder / lang, src_lang="eng", tgt_lang=lang, overwrite=True)
        afrocorpus.split([folder / lang for lang in BIBLES], corpus, ratio="70:10:20")
    return corpus
