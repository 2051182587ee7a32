"""Models from the Hugging Face hub or a local folder. Weights are safetensors, and no code of theirs runs."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from boxexp.errors import MachineError, UserError, enough_memory, first_paragraph, optional, require
from boxexp.io.writing import write_bytes

_FOR_EACH_LAYER = ("layer_types", "mlp_layer_types")


def transformers() -> Any:
    # Otherwise it fetches and runs kernels from the hub, and asks a service there to convert pickled weights.
    os.environ.update(USE_HUB_KERNELS="NO", DISABLE_SAFETENSORS_CONVERSION="1")
    library = optional("transformers", "transformers")
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    return library


def model_config(settings: dict[str, Any]) -> Any:
    """Without the keys that could name code to fetch, and with no more kinds of layer than there are layers."""
    kept = {key: value for key, value in settings.items() if key != "auto_map" and "implementation" not in key}
    cut = {key: kept[key][: kept.get("num_hidden_layers")] for key in _FOR_EACH_LAYER if kept.get(key)}
    return transformers().AutoConfig.for_model(**kept | cut)


@contextmanager
def loading(name: str, other_fix: str = "") -> Iterator[None]:
    """Makes whatever goes wrong in the block a message."""
    try:
        with enough_memory():
            yield
    except UserError:
        raise
    except SafetensorError as error:
        raise UserError(
            f"the weights of {name!r} are cut short or damaged ({first_paragraph(error)}). Fetch them again."
        ) from error
    except Exception as error:  # the hub's client and its HTTP library have many kinds, which share no base
        fix = "Give a hub name, or a folder with safetensors weights and a tokenizer."
        if re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) and not Path(name).is_dir():
            fix += " A model that is not yet cached needs the network, so check that and any HTTPS_PROXY."
        cause = f"{type(error).__name__}: {first_paragraph(error)[:200]}"
        raise UserError(f"cannot load {name!r} ({cause}). {fix} {other_fix}".strip()) from error


def model_file(name: str, file: str) -> Path | None:
    """None if the model has no such file. The hub is asked only where the cache cannot tell."""
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    hub = optional("huggingface_hub", "transformers")
    if (cached := hub.try_to_load_from_cache(name, file)) is not None:
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hub.hf_hub_download(name, file))
    except hub.errors.RemoteEntryNotFoundError:
        return None
    except hub.errors.LocalEntryNotFoundError as error:
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) != 404:
            raise
    # A mirror's 404 lacks the headers by which the client would note in its cache that there is no such file.
    if isinstance(config := hub.try_to_load_from_cache(name, "config.json"), str):
        snapshot = Path(config).parent
        with suppress(MachineError):
            write_bytes(snapshot.parents[1] / ".no_exist" / snapshot.name / file, b"")
    return None


def load_pretrained(name: str, layers: int | None = None) -> tuple[Any, Any]:
    """The model, in float32 and with only its lowest `layers`, and its `tokenizers.Tokenizer`."""
    transformers()
    # Given a name, the client contacts the hub even where it is told to use local files only.
    with suppress(ValueError):  # the name is a path, or only a part of the model is cached
        cached = optional("huggingface_hub", "transformers").try_to_load_from_cache(name, "config.json")
        if isinstance(cached, str) and not Path(name).is_dir():
            return _load(str(Path(cached).parent), layers)
    return _load(name, layers)


def _load(name: str, layers: int | None) -> tuple[Any, Any]:
    library = transformers()
    with loading(name):
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        model, loaded = library.AutoModel.from_pretrained(
            name,
            config=model_config(config.to_dict()),
            use_safetensors=True,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # so that they are listed
            trust_remote_code=False,
        )
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    tokenizer.no_padding()
    _require_whole(name, model, tokenizer, loaded)
    return model.float(), tokenizer


def _require_whole(name: str, model: Any, tokenizer: Any, loaded: dict[str, Any]) -> None:
    """transformers makes up whatever a folder lacks."""
    misshapen = (key if isinstance(key, str) else key[0] for key in loaded["mismatched_keys"])
    # The pooler is never used, and a masked language model has none.
    if random := sorted(key for key in (*loaded["missing_keys"], *misshapen) if not key.startswith("pooler.")):
        raise UserError(
            f"{name!r} lacks {len(random)} of the weights that its config.json describes, such as {random[0]}, so "
            "they would start at random. They may have been saved under other names, or with other sizes."
        )
    tokens, rows = tokenizer.get_vocab_size(), model.get_input_embeddings().num_embeddings
    fix = "Save the model's own tokenizer in the same folder."
    words = tokens - len(tokenizer.get_added_tokens_decoder())
    require(words > 1, f"{name!r} has no tokenizer files, so every word would be unknown. {fix}")
    # A token such as <mask> may have been added and never trained. Where a text spells one, it is left out.
    added = tokenizer.get_added_tokens_decoder()
    beyond = [token for token, row in tokenizer.get_vocab().items() if row >= rows and row not in added]
    fits = all(re.fullmatch(r"<.+>|\[.+\]", token) for token in beyond) and max(tokenizer.encode("").ids or [0]) < rows
    require(fits, f"the tokenizer of {name!r} has {tokens:,} tokens, and its model only {rows:,}. {fix}")


def input_embeddings(name: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    """For each word, the mean of the model's input embeddings of its pieces."""
    model, tokenizer = load_pretrained(name)
    table = model.get_input_embeddings().weight.detach().numpy()
    # The space marks the start of a word for byte-level tokenizers.
    pieces = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    known = ([token for token in encoded.ids if token < len(table)] for encoded in pieces)
    return {word: table[tokens].mean(0) for word, tokens in zip(words, known, strict=True) if tokens}
