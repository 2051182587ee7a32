"""Loading a pretrained model: all of it, or none, and nothing more."""

import json
import os
import shutil

import pytest
import safetensors.torch
import torch
import transformers

from boxexp.encoders import TransformerEncoder
from boxexp.encoders.pretrained import load_pretrained
from boxexp.errors import UserError


@pytest.fixture
def folder(tiny_transformer, tmp_path):
    return shutil.copytree(tiny_transformer, tmp_path / "model")


def change_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def change_weights(folder, change):
    path = folder / "model.safetensors"
    safetensors.torch.save_file(change(safetensors.torch.load(path.read_bytes())), path, {"format": "pt"})


FAULTS = {
    "no tokenizer files": lambda folder: [path.unlink() for path in folder.glob("tokenizer*")],
    "other names": lambda folder: change_weights(folder, lambda old: {f"net.{key}": old[key] for key in old}),
    r"encoder\.layer\.2.* at random": lambda folder: change_config(folder, num_hidden_layers=3),
    "other sizes": lambda folder: change_config(folder, intermediate_size=64),
    "cut short": lambda folder: os.truncate(folder / "model.safetensors", 20_000),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_folder_that_lacks_a_part_of_its_model_is_refused(folder, words):
    FAULTS[words](folder)
    with pytest.raises(UserError, match=words):
        load_pretrained(str(folder))


def test_a_model_needs_no_pooler(folder):
    change_weights(folder, lambda old: {key: old[key] for key in old if "pooler" not in key})
    table = load_pretrained(str(folder))[0].get_input_embeddings().weight
    assert table.equal(safetensors.torch.load_file(folder / "model.safetensors")["embeddings.word_embeddings.weight"])


def test_no_kernel_is_taken_from_the_hub_whatever_the_config_and_environment_say(folder, monkeypatch):
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    change_config(folder, attn_implementation="nobody/no-such-kernel")
    model = load_pretrained(str(folder))[0]
    assert (getattr(model, "use_kernels", False), model.config._attn_implementation) == (False, "sdpa")


def test_no_service_is_asked_to_convert_pickled_weights(folder, monkeypatch):
    def cached_file(name, file, **_):
        return None  # as for a hub model that has only pickled weights

    asked, config = [], transformers.AutoConfig.from_pretrained(folder)
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(transformers.AutoConfig, "from_pretrained", lambda *_, **__: config)
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", transformers.RobertaModel.from_pretrained)
    monkeypatch.setattr("transformers.modeling_utils.cached_file", cached_file)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda *_, **__: asked.append(1) or [None] * 3)
    with pytest.raises(UserError, match="safetensors"):
        load_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    assert not asked


@pytest.mark.hub
@pytest.mark.slow
def test_a_downloaded_model_loads_offline(python):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        load_pretrained(name)
    except UserError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    code = f"from boxexp.encoders.pretrained import *; print(len(load_pretrained({name!r}, 2)[0].encoder.layer))"
    assert python("-c", code, HF_HUB_OFFLINE="1", HF_ENDPOINT="http://127.0.0.1:9").strip() == "2"


def test_a_model_with_kinds_of_layer_can_be_cut_and_rebuilt(folder):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
    marks = {f"{name}_token_id": 1 for name in ("pad", "bos", "eos", "cls", "sep")}
    transformers.ModernBertModel(transformers.ModernBertConfig(vocab_size=64, **sizes, **marks)).save_pretrained(folder)
    encoder = TransformerEncoder(4, [], str(folder), layers=2).eval()
    blueprint = encoder.blueprint()
    uncut = blueprint | {"config": blueprint["config"] | {"layer_types": blueprint["config"]["layer_types"] * 2}}
    for stored in (blueprint, uncut):  # release 0.1 stored the second
        rebuilt = TransformerEncoder.rebuild(**stored).eval()
        rebuilt.load_state_dict(encoder.state_dict())
        assert torch.equal(rebuilt([[0, 5, 6]]), encoder([[0, 5, 6]]))
