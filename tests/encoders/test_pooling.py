"""A sentence encoder is read as sentence-transformers reads it, and the hub is asked only for what is not cached."""

import getpass
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import tokenizers
import torch

import boxexp
from boxexp.encoders import FrozenEncoder, TransformerEncoder
from boxexp.errors import UserError
from boxexp.io.download import fetch, git_blob_id
from boxexp.runs.migration import migrate_config

TEXTS = ["The old dog is in the park.", "Some animal", "The very old goat is in the very old town " * 3]


def saved(transformer, folder, mode, dense=False, include_prompt=True):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    body = modules.Transformer(str(transformer), max_seq_length=12)
    body.tokenizer.pad_token = "<pad>"
    pooling = modules.Pooling(32, mode, include_prompt)
    layers = [body, pooling, *([modules.Dense(pooling.get_embedding_dimension(), 6)] if dense else [])]
    model = SentenceTransformer(modules=layers, prompts={"kind": "Some big "}, default_prompt_name="kind", device="cpu")
    model.save(str(folder), create_model_card=False)
    return model


def pooled(encoder):
    encoder.head = torch.nn.Identity()
    return encoder.eval()(encoder.tokenize(TEXTS)[0])


@pytest.mark.parametrize(
    "settings",
    [
        ("cls", True),
        *(
            pytest.param(settings, marks=pytest.mark.slow)
            for settings in [("mean",), ("mean", False, False), ("lasttoken",), (("max", "mean"), True)]
        ),
    ],
)
@pytest.mark.parametrize("kind", [FrozenEncoder, TransformerEncoder])
def test_vectors_are_the_librarys_own_and_a_stored_model_keeps_them(tiny_transformer, tmp_path, kind, settings):
    expected = saved(tiny_transformer, tmp_path, *settings).encode(TEXTS, convert_to_tensor=True)
    encoder = kind(4, [], str(tmp_path))
    rebuilt = kind.rebuild(**json.loads(json.dumps(encoder.blueprint())))
    rebuilt.load_state_dict(encoder.state_dict())
    assert encoder([[0, 5]]).shape == (1, 4)
    torch.testing.assert_close(pooled(encoder), expected, atol=1e-5, rtol=0)
    torch.testing.assert_close(pooled(rebuilt), expected, atol=1e-5, rtol=0)


def test_a_run_of_an_earlier_release_goes_on_with_the_mean(tiny_transformer, tmp_path):
    saved(tiny_transformer, tmp_path, "cls", True)
    stored = {"encoder": {"_target_": "boxexp.encoders.FrozenEncoder"}}
    old = FrozenEncoder(4, [], str(tmp_path), pooling=migrate_config(stored, 3)["encoder"]["pooling"])
    assert torch.equal(pooled(old), pooled(FrozenEncoder(4, [], str(tiny_transformer))))


@pytest.mark.slow
def test_placement_reads_terms_by_the_models_own_pooling(train, few_terms, tiny_transformer, tmp_path):
    model = saved(tiny_transformer, tmp_path, "cls", True)
    loaded = boxexp.load(train(*few_terms, f"encoder.name={tmp_path}").folder)
    term = loaded._taxonomy.terms[2]
    assert loaded._scorer.terms._read([term])[0, 0] == pytest.approx(model.encode(term.text), abs=2e-3)
    assert loaded.place("quiet bus")[0].parent == "n-bus"


def test_pickled_layers_and_foreign_code_are_refused(tiny_transformer, tmp_path):
    saved(tiny_transformer, tmp_path, "cls", True)
    (tmp_path / "2_Dense/model.safetensors").rename(tmp_path / "2_Dense/pytorch_model.bin")
    with pytest.raises(UserError, match="pickles are not opened"):
        FrozenEncoder(4, [], str(tmp_path))
    (tmp_path / "modules.json").write_text('[{"path": "", "type": "custom.Transformer"}]')
    with pytest.raises(UserError, match=r"custom\.Transformer, which is not run"):
        FrozenEncoder(4, [], str(tmp_path))


def test_a_token_with_no_embedding_is_refused_only_if_it_is_a_word(tiny_transformer, tmp_path):
    file = shutil.copytree(tiny_transformer, tmp_path / "model") / "tokenizer.json"
    tokenizer, settings = tokenizers.Tokenizer.from_file(str(file)), json.loads(file.read_text())
    tokenizer.add_special_tokens(["<mask>"])
    tokenizer.save(str(file))
    with_mask, without = FrozenEncoder(4, [], str(file.parent)).tokenize(["old <mask> dog", "old dog"])[0]
    assert with_mask == without

    settings["model"]["vocab"]["zebra"] = len(settings["model"]["vocab"])
    file.write_text(json.dumps(settings))
    with pytest.raises(UserError, match="and its model only"):
        FrozenEncoder(4, [], str(file.parent))


@contextmanager
def answering(status):
    """A hub or a proxy on loopback that gives every request this status. Yields its address and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(status)

        do_HEAD = do_CONNECT = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


LOAD = """
from boxexp.encoders import FrozenEncoder
from boxexp.errors import UserError
try:
    print(FrozenEncoder(4, [], "our/model").pooler.blueprint()[0]["pooling_mode"])
except UserError as error:
    print(error)
"""


@pytest.mark.slow
def test_a_cached_model_loads_without_asking_the_hub(tiny_transformer, tmp_path, python):
    folder = tmp_path / "models--our--model"
    saved(tiny_transformer, folder / "snapshots" / ("a" * 40), "cls")
    (folder / "refs").mkdir()
    (folder / "refs/main").write_text("a" * 40)
    with answering(503) as (address, requests):
        printed = python("-c", LOAD, HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=address, NO_PROXY="127.0.0.1")
    assert (printed, requests) == ("cls\n", [])

    (folder / "snapshots" / ("a" * 40) / "modules.json").unlink()  # as an earlier release cached it
    assert "encoder.pooling=mean" in python("-c", LOAD, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")


@pytest.mark.slow
def test_a_proxy_that_refuses_is_explained(tmp_path, python):
    with answering(407) as (address, requests):
        proxied = {"HTTPS_PROXY": address, "https_proxy": address, "NO_PROXY": "", "no_proxy": ""}
        printed = python(
            "-c", LOAD, HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=address.replace("http", "https"), **proxied
        )
    assert requests
    assert "HTTPS_PROXY" in printed


@pytest.mark.hub
@pytest.mark.slow
def test_a_model_that_lacks_a_file_of_settings_is_asked_for_it_only_once(python):
    assert not FrozenEncoder(4, [], "intfloat/e5-small-v2").pooler.layers
    code = "from boxexp.encoders import FrozenEncoder; print(FrozenEncoder(4, [], 'intfloat/e5-small-v2').max_length)"
    with answering(503) as (address, requests):
        assert (python("-c", code, HF_ENDPOINT=address, NO_PROXY="127.0.0.1"), requests) == ("64\n", [])


@pytest.mark.hub
@pytest.mark.slow
def test_the_default_encoder_gives_the_librarys_vectors():
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    encoder = FrozenEncoder(4, [], max_length=1000)
    vectors = torch.nn.functional.normalize(pooled(encoder))
    torch.testing.assert_close(vectors, model.encode(TEXTS, convert_to_tensor=True), atol=1e-5, rtol=0)
    assert encoder.max_length == model.max_seq_length


def test_a_user_with_no_name_can_download(served, tmp_path, monkeypatch):
    def nameless():
        raise KeyError("getpwuid(): uid not found")

    (tmp_path / "data.txt").write_bytes(b"data")
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(getpass, "getuser", nameless)
    with served(tmp_path) as address:
        assert fetch(f"{address}/data.txt", f"git:{git_blob_id(b'data')}").read_bytes() == b"data"
