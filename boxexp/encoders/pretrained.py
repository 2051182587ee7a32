"""Models from the Hugging Face hub or a local folder. Weights are safetensors, and no code of theirs runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from boxexp.errors import UserError, optional


def transformers() -> Any:
    library = optional("transformers", "transformers")
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    return library


def load_pretrained(name: str, layers: int | None = None) -> tuple[Any, Any]:
    """The model, in float32 and with only its lowest `layers`, and its `tokenizers.Tokenizer`."""
    library = transformers()
    try:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        model = library.AutoModel.from_pretrained(name, config=config, use_safetensors=True, trust_remote_code=False)
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except (OSError, ValueError, AttributeError) as error:
        raise UserError(
            f"cannot load {name!r}. Give a hub name, or a folder with safetensors weights and a tokenizer. "
            f"({str(error).splitlines()[0]})"
        ) from error
    tokenizer.no_padding()
    return model.float(), tokenizer


def input_embeddings(name: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    """For each word, the mean of the model's input embeddings of its pieces."""
    model, tokenizer = load_pretrained(name)
    table = model.get_input_embeddings().weight.detach().numpy()
    # The space marks the start of a word for byte-level tokenizers.
    pieces = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    return {word: table[found.ids].mean(0) for word, found in zip(words, pieces, strict=True) if found.ids}
