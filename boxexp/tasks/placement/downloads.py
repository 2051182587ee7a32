"""The three benchmarks and three systems' predictions, as the FoodTaxo repository released them."""

from collections.abc import Iterator
from pathlib import Path

from boxexp.errors import require
from boxexp.io.download import fetch_folder

REPOSITORY = "https://raw.githubusercontent.com/wullli/foodtaxo"
_DATA, _OUTPUT = "5331b1505108b65f0cde0afdeafb33d2ef6e795e/data", "a84d146e1432e8adffd0137141e72d034db11d48/output"
_SYSTEMS = ("tacoprompt", "temp", "qen")

# By the ending of a benchmark's file, or by the name of a system.
BLOB_IDS = {
    "semeval_food": {
        "terms": "6d5844fc6f6631a6b54d2c0deda4099d9a6e844d",
        "desc": "f854c9229d57207d8117db82aa0beae13b0503cc",
        "taxo": "6b8d056f474034952973521bf8c2ee8f91dcec9c",
        "terms.validation": "e8c31083837116bae44027e6c2fc87d92f676f6d",
        "terms.test": "94952cfecbda1787ed77c1b5bd9805b78419584c",
        "tacoprompt": "e183d17467846df22938d63cf15237a648a90faa",
        "temp": "a76e4e63d424ec62df1e3a56c2913234d67784fb",
        "qen": "54c9cdf8736c051df90367626db5b5e90647aaaf",
    },
    "mesh": {
        "terms": "3b83e43897877c0693c34101fff5f66194fcef29",
        "desc": "772407286600ff436a1554f5c721162a05f3db96",
        "taxo": "ffe8dde917390f9125fccafa7bd3aabfbae1fa4a",
        "terms.validation": "941b51257424c6002743784cf1f0fb1631822ab4",
        "terms.test": "0a5b04d9b111827cf62765e9d6d4959b5027e746",
        "tacoprompt": "0957c8af6dbfa2137fb2d5e318c61d8346900b62",
        "temp": "5774c3dcaeffdce84810c2fa893e1be187646741",
        "qen": "097d337d7c53db9955d84645eeea799e0c8b7525",
    },
    "semeval_verb": {
        "terms": "a4e9949ccce6a7c2a5a385824c90c270cd88056b",
        "desc": "4355a8af594776049bf17420d79d8ea8187e09f0",
        "taxo": "16971dbeb126bd7c3094adb106a49f17f34fe856",
        "terms.validation": "c5d4488e85c0cb5371e2d4f952c1343a59423b1b",
        "terms.test": "9dc5dabff6d8eda661a8672261cdffb8e2843e08",
        "tacoprompt": "00809ff7c508dc092ff67c9ff8f3c6639f62a99d",
        "temp": "eedaa3fd0745b9c1103a89a8c8fc2a3ee893b621",
        "qen": "e0959efc28eb5bd6d7b16e2c840de3a8009ef37f",
    },
}


def _files(name: str) -> Iterator[tuple[str, str, str]]:
    """The place of each in our layout, its place in the repository, and its blob id."""
    for part, blob_id in BLOB_IDS[name].items():
        if part in _SYSTEMS:
            yield f"{name}/predictions/{part}.tsv", f"{_OUTPUT}/{name}/{part}/predicted_positions.tsv", blob_id
        else:
            yield f"{name}/{name}.{part}", f"{_DATA}/{name}/{name}.{part}", blob_id


def fetch_benchmarks(*names: str) -> Path:
    """The folder in the cache that holds a folder for each of these benchmarks, or for all."""
    require(set(names) <= set(BLOB_IDS), f"data.split_dir=published needs data.subtree={' or '.join(BLOB_IDS)}.")
    files = [file for name in names or BLOB_IDS for file in _files(name)]
    addressed = [(place, f"{REPOSITORY}/{address}", blob_id) for place, address, blob_id in files]
    return fetch_folder("placement", addressed, "data.split_dir")
