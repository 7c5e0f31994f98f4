"""The Hugging Face Hub. Its client lists a data set; the crawler fetches the files.

That way the files are counted against --max-bytes and resumed like any others, and no code
from the Hub is ever run.
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from afrocorpus import languages
from afrocorpus.corpus.records import SPLIT_NAMES
from afrocorpus.crawling.addresses import normalized
from afrocorpus.crawling.frontier import Address, Role
from afrocorpus.errors import AfrocorpusError, InputError, suggestion
from afrocorpus.formats.files import InputFile

WIKIPEDIA = "wikimedia/wikipedia"
# Where the Hub keeps its Parquet copy of a data set that is made by a script.
_CONVERTED = "refs/convert/parquet"
_ENDINGS = (".parquet", ".jsonl", ".json", ".tsv", ".csv", ".txt")
_NOT_DATA = re.compile(r"(?:^|/)(?:\.|dataset_infos?\.json|labels\.txt|licen[cs]e|readme)", re.I)
_NAME = re.compile(r"([\w.-]+/[\w.-]+)(?:[/:]([^\s:]+?))?/?")


@dataclass(frozen=True)
class HubSource:
    """`subset` is a configuration, a folder or a file. Without one, `lang` chooses."""

    repository: str
    subset: str | None
    lang: str | None

    @classmethod
    def named(cls, name: str, lang: str | None) -> "HubSource":
        if not (parts := _NAME.fullmatch(name.removeprefix("//datasets/"))):
            raise InputError(f"hf:{name} should be hf:OWNER/NAME or hf:OWNER/NAME/SUBSET.")
        return cls(parts[1], parts[2], lang)

    @classmethod
    def wikipedia(cls, language: str) -> "HubSource":
        return cls(WIKIPEDIA, None, languages.resolve(language))

    @property
    def name(self) -> str:
        return f"hf:{self.repository}"

    def addresses(self, split: str | None, timeout: float) -> list[Address]:
        """The data files, in order. This asks the Hub."""
        from huggingface_hub import hf_hub_url

        revision, info = None, self._info(None, timeout)
        card = info.card_data.to_dict() if info.card_data else {}
        files = {file.rfilename: file for file in info.siblings or []}
        subsets = _subsets(card, list(files))
        if not subsets:
            revision = _CONVERTED
            files = {file.rfilename: file for file in self._info(revision, timeout).siblings or []}
            subsets = _subsets({}, list(files))
        licence = card.get("license")
        licence = " AND ".join(map(str, licence)) if isinstance(licence, list) else licence
        found = []
        for subset, path, stated in self._chosen(subsets):
            if split and (stated or "train") != split:
                continue
            url = hf_hub_url(self.repository, path, repo_type="dataset", revision=revision)
            facts = {"name": path, "hub": True, "source": self.name, "split": stated}
            facts |= {
                "license": _spdx(licence),
                "lang": _language_of(subset),
                "size": files[path].size,
            }
            found.append(Address(normalized(url) or url, Role.FILE, 0, files[path].blob_id, facts))
        if not found:
            raise InputError(f"{self.name} has no {split or 'data'} files that afrocorpus reads.")
        return found

    def _info(self, revision: str | None, timeout: float) -> Any:
        from huggingface_hub import HfApi, errors

        try:
            return HfApi().dataset_info(
                self.repository, revision=revision, files_metadata=True, timeout=timeout
            )
        except errors.RevisionNotFoundError:
            raise InputError(
                f"{self.name} has only a script, which afrocorpus never runs, and no Parquet "
                "copy. Give crawl the addresses of the files that the script reads."
            ) from None
        except errors.RepositoryNotFoundError:
            raise InputError(
                f"The Hub has no data set {self.repository} that you may read. Check the name. "
                "If it is gated, accept its terms on the Hub and set HF_TOKEN."
            ) from None
        # The client's HTTP library, and so its errors, differ between its versions.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise AfrocorpusError(
                f"The Hub did not list {self.name} ({cause}). Try again."
            ) from None

    def _chosen(
        self, subsets: dict[str, dict[str, str | None]]
    ) -> list[tuple[str, str, str | None]]:
        files = [(name, *file) for name in subsets for file in subsets[name].items()]
        if self.subset:
            chosen = [file for file in files if file[0] == self.subset] or [
                file for file in files if f"{file[1]}/".startswith(f"{self.subset}/")
            ]
            if not chosen:
                hint = suggestion(self.subset, list(subsets)[:2000])[:500]
                raise InputError(f"{self.name} has no subset {self.subset}. {hint}")
        elif len(subsets) <= 1 and self.repository != WIKIPEDIA:
            chosen = files
        else:
            names = [name for name in subsets if self.lang and _mentions(name, self.lang)]
            if self.repository == WIKIPEDIA:
                # The latest dump, and not `zh-min-nan` for `min`.
                names = sorted(filter(_language_of, names))[-1:]
            if not names:
                some = ", ".join(list(subsets)[:12]) + (", ..." if len(subsets) > 12 else "")
                none = f", none of them for {self.lang}" if self.lang else ""
                raise InputError(
                    f"{self.name} has {len(subsets):,} subsets ({some}){none}. Choose one, as in "
                    f"{self.name}/{next(iter(subsets), 'NAME')}, or with --lang."
                )
            chosen = [file for file in files if file[0] in names]
        return list({file[1]: file for file in chosen}.values())


def request_headers() -> dict[str, str]:
    """The user's token, if they have logged in."""
    from huggingface_hub import get_token

    return {"Authorization": f"Bearer {token}"} if (token := get_token()) else {}


def _subsets(card: dict[str, Any], paths: list[str]) -> dict[str, dict[str, str | None]]:
    """Each subset's files with their splits: as the card states, or else by folder."""
    by_ending: dict[str, list[str]] = {}
    for path in sorted(paths):
        if not _NOT_DATA.search(path):
            by_ending.setdefault(InputFile.of(path, b"").ending, []).append(path)
    data = [path for ending in _ENDINGS for path in by_ending.get(ending, [])]
    subsets: dict[str, dict[str, str | None]] = {}
    for config in card.get("configs") or []:
        entries = config.get("data_files") or f"{config.get('data_dir', '')}/**".lstrip("/")
        for entry in entries if isinstance(entries, list) else [entries]:
            entry = entry if isinstance(entry, dict) else {"path": entry}
            patterns = entry["path"] if isinstance(entry["path"], list) else [entry["path"]]
            for path in filter(re.compile("|".join(map(_glob, patterns))).fullmatch, data):
                name, split = _subset_and_split(str(config.get("config_name")), entry.get("split"))
                subsets.setdefault(name, {})[path] = split or _split_of(path)
    if not subsets:
        # A set often holds the same records in several formats.
        for path in next((by_ending[ending] for ending in _ENDINGS if ending in by_ending), []):
            folders = [f for f in PurePosixPath(path).parts[:-1] if f not in (*SPLIT_NAMES, "data")]
            subsets.setdefault("/".join(folders) or "default", {})[path] = _split_of(path)
    return subsets


def _subset_and_split(config: str, stated: str | None) -> tuple[str, str | None]:
    """Some sets keep their languages apart in splits such as `swahili_train`."""
    words = stated.split("_") if stated else []
    split = next((SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES), None)
    rest = "_".join(word for word in words if word not in SPLIT_NAMES)
    return (rest if config == "default" and _languages_in(rest) else config), split


def _split_of(path: str) -> str | None:
    from afrocorpus.formats.discovery import split_of

    return split_of(InputFile(path, path, 0, InputFile.of(path, b"").opener))


def _glob(pattern: str) -> str:
    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/?|\*|\?|\[[\w-]+\])", pattern.removeprefix("./"))
    return "".join(meanings.get(p) or (p if i % 2 else re.escape(p)) for i, p in enumerate(parts))


def _languages_in(subset: str) -> list[str]:
    """The codes in a name such as `en-hau`, `amh_Ethi` or `20231101.sw`."""
    names = re.split(r"[./-]|_(?![A-Z][a-z]{3}$)", subset)
    codes = [languages.find(name) for name in names if name and name != "all"]
    return [code for code in codes if code]


def _mentions(subset: str, lang: str) -> bool:
    # FineWeb-2 keeps what its filters threw out under the language's name too.
    wanted = not subset.endswith("_removed")
    return wanted and any(languages.same_language(code, lang) for code in _languages_in(subset))


def _language_of(subset: str) -> str | None:
    """The language of a subset that is named by one code and nothing else."""
    named = re.fullmatch(r"(?:\d+\.)?([a-z]{2,3}(?:_[A-Z][a-z]{3})?)", subset)
    return languages.find(named[1]) if named and subset not in ("all", "raw", "dev") else None


def _spdx(licence: Any) -> str | None:
    """The Hub writes licence ids in lower case."""
    if not isinstance(licence, str) or licence in ("unknown", "other"):
        return None
    return licence.upper().replace("APACHE", "Apache").replace("ODC-BY", "ODC-By")
