"""The public sources of the corpora: what to fetch, and the folder of DOWNLOADS that it then is."""

from pathlib import Path
from typing import NamedTuple

_GITHUB = "https://github.com"
_DRIVE = "https://drive.google.com/file/d"
_GLUE = "https://dl.fbaipublicfiles.com/glue/data"


class Download(NamedTuple):
    """Something that the user fetches."""

    folder: str  # Within DOWNLOADS, unless it is absolute.
    instruction: str  # How to fetch it, from within DOWNLOADS.

    def files(self, *patterns: str) -> tuple["Source", ...]:
        """Returns the sources that these paths or globs name within the download."""
        return tuple(Source(self, pattern) for pattern in patterns)


class Source(NamedTuple):
    """One or more files of a download."""

    download: Download
    pattern: str

    def find(self, downloads: Path) -> list[Path]:
        """Returns the files that are there, in the order of their names."""
        return sorted((downloads / self.download.folder).glob(self.pattern))


def _clone(repository: str, commit: str = "") -> Download:
    _owner, folder = repository.split("/")
    checkout = f" && git -C {folder} checkout {commit}" if commit else ""
    return Download(folder, f"git clone {_GITHUB}/{repository}{checkout}")


AESOP = _clone("PlusLabNLP/AESOP", "35083404b212")
AESOP_ARCHIVE = Download("raw-data", f"unzip raw-data/ from {_DRIVE}/1MP9k48BuBCdAPhWXjfuq7Cl9b9ZIdAPB/view")
AMR_WORLD = _clone("flipz357/AMR-World", "3faa1763bfa7")
ASSET = _clone("facebookresearch/asset")
BAMBOO = _clone("flipz357/bamboo-amr-benchmark")
BANKING77 = _clone("PolyAI-LDN/task-specific-datasets")
CLINC150 = _clone("clinc/oos-eval")
COLA = _clone("nyu-mll/CoLA-baselines")
CRL_EGPG = _clone("Rage-Against-The-Machine-Learning-NLP/CRL-EGPG_From-Scratch", "3bfb5322484d")
MASSIVE_AMR = _clone("amazon-science/MASSIVE-AMR", "961c601a27ea")
MCTB = _clone("RingoS/multi-domain-parsing-analysis", "b6c8135bfecf")
MRPC_AND_PAN = _clone("wasiahmad/paraphrase_identification")
PARANLU = _clone("nehasrikn/paraphrase-nlu", "be016f8c98e5")
PARANMT = Download(".", f"unzip the .txt from {_DRIVE}/19NQ87gEFYu3zOIp_VNYQZgmnwRuSIyJd/view")
PAWS = _clone("mizt07/paraphrase-generation", "7e426da9c9d3")
PIP = _clone("uclanlp/PIP", "326bbf4dbb33")
QALD9_AMR = _clone("IBM/AMR-annotations", "9ca6edd97151")
QSTR = _clone("XZhang00/QSTR")
QUORA = Download(".", "save http://qim.fs.quoracdn.net/quora_duplicate_questions.tsv")
RTE = Download("RTE", f"unzip {_GLUE}/RTE.zip")
SNIPS = _clone("sonos/nlu-benchmark")
SST2 = Download("SST-2", f"unzip {_GLUE}/SST-2.zip")
WEBNLG = _clone("ThiagoCF05/webnlg")
WISER = _clone("emorynlp/wiser", "8004f5d629cf")
WMT21 = _clone("wmt-conference/wmt21-news-systems")
WMT22 = _clone("wmt-conference/wmt22-news-systems")
WRITTEN = Download(str(Path(__file__).resolve().parents[2] / "recipes/written/data"), "restore it from the repository")

TATOEBA = {
    language: Download(".", f"unzip https://www.manythings.org/anki/{language}-eng.zip")
    for language in ("cmn", "deu", "fra", "jpn", "nld", "spa")
}
