"""Twelve benchmarks (Vens et al. 2008, and others), as C-HMCNN's repository holds them. They state no licence."""

from pathlib import Path

from boxexp.errors import require
from boxexp.io.download import fetch_folder

REPOSITORY = "https://raw.githubusercontent.com/EGiunchiglia/C-HMCNN/e887855ab4b3b8f22e4fafc80a0a33c1d1ac0041/HMC_data"

BLOB_IDS = {
    "cellcycle_FUN": {
        "cellcycle_FUN.test.arff": "0c4c9763aab1ff0ff33390b32339d8cd4e65d983",
        "cellcycle_FUN.train.arff": "0cd5a27969c99f712f4f7fc44ef9cb40d8637b80",
        "cellcycle_FUN.valid.arff": "d6a3331ee78ea23358927264427f7083fec80793",
    },
    "derisi_FUN": {
        "derisi_FUN.test.arff": "7c3bb1b526bf818f33ff71aed65a5b43b1948c43",
        "derisi_FUN.train.arff": "2460250c1452ae972ee3e9b496cacd8263d24278",
        "derisi_FUN.valid.arff": "99c39a0b6f1ce6c7c4f6afdf788638ddc315653b",
    },
    "eisen_FUN": {
        "eisen_FUN.test.arff": "9398d54346c3a185e5fabed4610c6651f8cf9af4",
        "eisen_FUN.train.arff": "7543545dd2a462e056008128d91e4f96ad08e52d",
        "eisen_FUN.valid.arff": "c0920fe8c50513089aad41b219b65173d3d9e9e3",
    },
    "seq_FUN": {
        "seq_FUN.test.arff": "a61c3d1db16c4d79ccee3ac7ec131042e8f8269b",
        "seq_FUN.train.arff": "bef3923d0888181c009a4fe3a7a8378cbd4f50c7",
        "seq_FUN.valid.arff": "a53b9dbd089078372b73a9e0e57f1e7ea2ff9693",
    },
    "cellcycle_GO": {
        "cellcycle_GO.test.arff": "4383c31334e32c36902c675b173f03df939ee132",
        "cellcycle_GO.train.arff": "1d15f168ccd9f91d9ff91e67a218d73117b1617d",
        "cellcycle_GO.valid.arff": "571b47634b46c7070914c3f4f18ea8f43236f308",
    },
    "derisi_GO": {
        "derisi_GO.test.arff": "a035d4d4c417c590add461f40d485a0588e00880",
        "derisi_GO.train.arff": "87e15adaa6e5605b3ec37b6f226930d870ceb427",
        "derisi_GO.valid.arff": "a6d1557359548fd93ca04df2124cef7d3ec874ee",
    },
    "eisen_GO": {
        "eisen_GO.test.arff": "c21313607363876925bc5d5e4cfc9167ebfee9af",
        "eisen_GO.train.arff": "f0682b085fdcd633dbbf37e17ed79d51e732cf7b",
        "eisen_GO.valid.arff": "0df38f05dfe3b894e5add9c44f3a48fb8ff0f70c",
    },
    "seq_GO": {
        "seq_GO.test.arff": "b63f53a2110448613dc4857e90e63940ad013e88",
        "seq_GO.train.arff": "00a6ad9276f3969367e00680218eb23e51001fb0",
        "seq_GO.valid.arff": "bff9da140da957d403a14165049d71023d3ec281",
    },
    "Diatoms": {
        "Diatoms_test.arff": "be2fb6dcb05721a30d6293ba598ff7e81646d313",
        "Diatoms_train.arff": "76e7616af46eefd537df1533bd22788f7db7ade5",
    },
    "Enron": {
        "Enron_corr_test.arff": "5d71a484a2dcbb84b2c294d4776e5b12e2fccb83",
        "Enron_corr_trainvalid.arff": "7373b5ab440334113a5e66cd984a120de67cc217",
    },
    "ImCLEF07A": {
        "ImCLEF07A_Test.arff": "9072b1ebeef70e929b240199ab2e6ab5ad288b5d",
        "ImCLEF07A_Train.arff": "200d4ef47272318e60064f7aef3eaf478212de62",
    },
    "ImCLEF07D": {
        "ImCLEF07D_Test.arff": "b6d471f6a3d8af20f99b183ca290e77a5fcc9170",
        "ImCLEF07D_Train.arff": "bfe84ae37da1abcca8f8dd1ff3a8353472416263",
    },
}


def _address(name: str, file: str) -> str:
    _, _, ontology = name.partition("_")
    return f"{REPOSITORY}/datasets_{ontology}/{name}/{file}" if ontology else f"{REPOSITORY}/others/{file}"


def fetch_benchmarks(*names: str) -> Path:
    """The folder in the cache that holds a folder for each of these benchmarks, or for all."""
    require(set(names) <= set(BLOB_IDS), f"data.benchmark is one of {', '.join(BLOB_IDS)}.")
    files = [
        (f"{name}/{file}", _address(name, file), blob_id)
        for name in names or BLOB_IDS
        for file, blob_id in BLOB_IDS[name].items()
    ]
    return fetch_folder("hmc", files, "data.path")
