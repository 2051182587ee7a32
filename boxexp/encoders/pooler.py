"""How a pretrained model makes one vector of a sentence, as sentence-transformers reads that from its files."""

import json
import logging
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor, nn

from boxexp.encoders.pretrained import loading, model_file, transformers
from boxexp.errors import optional, require

# They are known to take the mean, so copies that an earlier release cached need nothing more from the hub.
_MEAN_POOLED = ("sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base")
_LAYERS = ("Pooling", "Dense", "LayerNorm", "Normalize")
_WITH_WEIGHTS = ("Dense", "LayerNorm")


def _library() -> Any:
    transformers()
    with redirect_stdout(None):  # it prints a line as it is imported, if WANDB_MODE is offline
        library = optional("sentence_transformers", "transformers")
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    return library


class Pooler(nn.Module):
    """Layers of sentence-transformers, which do not train. With none it takes the mean, and need not import them."""

    def __init__(self, layers: Sequence[Any] = ()) -> None:
        super().__init__()
        self.layers: Any = nn.Sequential(*layers).requires_grad_(False)

    def forward(self, states: Tensor, real: Tensor, prompt_length: int = 0) -> Tensor:
        """(batch, length, hidden) to (batch, width)."""
        if not self.layers:
            return (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        features = {"token_embeddings": states, "attention_mask": real.long(), "prompt_length": prompt_length}
        return self.layers(features)["sentence_embedding"]

    def width(self, hidden: int) -> int:
        sized = [layer for layer in self.layers if hasattr(layer, "get_embedding_dimension")]
        return sized[-1].get_embedding_dimension() if sized else hidden

    def blueprint(self) -> list[dict[str, Any]]:
        return [{"kind": type(layer).__name__, **layer.get_config_dict()} for layer in self.layers]

    @classmethod
    def rebuild(cls, blueprint: Sequence[dict[str, Any]]) -> "Pooler":
        return cls([_rebuilt_layer(**settings) for settings in blueprint])


def _rebuilt_layer(kind: str, **settings: Any) -> Any:
    require(kind in _LAYERS, f"{kind!r} is no layer of a sentence encoder.")
    if "activation_function" in settings:
        name = settings["activation_function"].rpartition(".")[2]
        require(name in (*nn.modules.activation.__all__, "Identity"), f"{name!r} is no activation function.")
        settings["activation_function"] = getattr(nn, name)()
    return getattr(_library().sentence_transformer.modules, kind)(**settings)


class Recipe(NamedTuple):
    """What a sentence encoder adds to its transformer."""

    pooler: Pooler
    prompt: str = ""
    max_length: int | None = None
    tokenizer: Any = None  # which may put text in lower case, where the transformer's own does not


def load_recipe(name: str) -> Recipe:
    """A plain transformer has none, and is pooled by the mean."""
    if name in _MEAN_POOLED and not Path(name).is_dir():
        return Recipe(Pooler(), max_length=256 if name == _MEAN_POOLED[0] else None)
    with loading(name, "To take the mean of its tokens without knowing how it pools, give encoder.pooling=mean."):
        listing = model_file(name, "modules.json")
        if listing is None:
            return Recipe(Pooler())
        _fetch_layers(name, json.loads(listing.read_bytes()))
        safely = {"use_safetensors": True, "attn_implementation": "eager"}
        model = _library().SentenceTransformer(
            str(listing.parent), device="cpu", local_files_only=True, model_kwargs=safely
        )
    layers = [layer.float() for layer in list(model)[1:] if type(layer).__name__ != "Dropout"]
    require(layers and type(layers[0]).__name__ == "Pooling", f"{name!r} does not pool its tokens into one vector.")
    if type(layers[-1]).__name__ == "Normalize":  # which serves cosines, and would only shrink what the head reads
        layers.pop()
    is_mean = len(layers) == 1 and layers[0].pooling_mode == "mean" and layers[0].include_prompt
    prompt = model.prompts.get(model.default_prompt_name) or ""
    return Recipe(Pooler([] if is_mean else layers), prompt, model.max_seq_length, model.tokenizer.backend_tokenizer)


def _fetch_layers(name: str, modules: list[dict[str, str]]) -> None:
    """The library would fetch pickled weights too, and would ask the hub about files that are cached."""
    for file in "config_sentence_transformers.json", "sentence_bert_config.json":
        model_file(name, file)
    for number, module in enumerate(modules):
        package, _, kind = module["type"].rpartition(".")
        is_known = package.startswith("sentence_transformers.")
        is_known = is_known and kind in ((*_LAYERS, "Dropout") if number else ("Transformer",))
        require(is_known, f"{name!r} has the layer {module['type']}, which is not run. Choose another model.")
        if number and kind != "Normalize":
            model_file(name, f"{module['path']}/config.json")
        if kind in _WITH_WEIGHTS:
            weights = model_file(name, f"{module['path']}/model.safetensors")
            require(weights, f"{name!r} has no safetensors weights for {module['path']}, and pickles are not opened.")
