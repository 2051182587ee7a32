"""Models from the Hugging Face hub or a local folder. Weights are safetensors, and no code of theirs runs."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from safetensors import SafetensorError

from boxexp.errors import UserError, first_paragraph, optional, require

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


def load_pretrained(name: str, layers: int | None = None) -> tuple[Any, Any]:
    """The model, in float32 and with only its lowest `layers`, and its `tokenizers.Tokenizer`."""
    library = transformers()
    try:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        model, loaded = library.AutoModel.from_pretrained(
            name,
            config=model_config(config.to_dict()),
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # so that they are listed
        )
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except SafetensorError as error:
        raise UserError(
            f"the weights of {name!r} are cut short or damaged ({first_paragraph(error)}). Fetch them again."
        ) from error
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise UserError(
            f"cannot load {name!r}. Give a hub name, or a folder with safetensors weights and a tokenizer. "
            f"({str(error).splitlines()[0]})"
        ) from error
    _require_whole(name, model, tokenizer, loaded)
    tokenizer.no_padding()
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
    require(tokens <= rows, f"the tokenizer of {name!r} has {tokens:,} tokens, and its model only {rows:,}. {fix}")


def input_embeddings(name: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    """For each word, the mean of the model's input embeddings of its pieces."""
    model, tokenizer = load_pretrained(name)
    table = model.get_input_embeddings().weight.detach().numpy()
    # The space marks the start of a word for byte-level tokenizers.
    pieces = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    return {word: table[encoded.ids].mean(0) for word, encoded in zip(words, pieces, strict=True) if encoded.ids}
