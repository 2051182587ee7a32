import itertools
import json
import random

import pytest

KINDS = {"animal": ["dog", "cat", "horse", "goat"], "vehicle": ["car", "bus", "train", "boat"]}
PLACES = ["park", "street", "field", "yard", "town", "valley", "harbour", "forest"]
TRAITS = ["old", "small", "big", "very old", "rather noisy", "small and quiet"]


@pytest.fixture(scope="session")
def rows():
    """(premise, hypothesis, label): a thing entails its own kind, and contradicts the other."""
    found = []
    for (kind, things), place, trait in itertools.product(KINDS.items(), PLACES, TRAITS):
        for thing, claimed in itertools.product(things, KINDS):
            label = "entailment" if claimed == kind else "contradiction"
            found.append((f"The {trait} {thing} is in the {place}.", f"Some {claimed} is there.", label))
    random.Random(0).shuffle(found)
    return found


@pytest.fixture(scope="session")
def pairs_file(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("sentences") / "pairs.jsonl"
    keys = "premise", "hypothesis", "label"
    path.write_text("".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def tiny_transformer(rows, tmp_path_factory):
    """A folder with a two-layer RoBERTa of random weights."""
    import tokenizers
    import torch
    import transformers

    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trainer = tokenizers.trainers.WordLevelTrainer(special_tokens=["<s>", "<pad>", "<unk>"])
    tokenizer.train_from_iterator([text for row in rows for text in row[:2]], trainer)
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.RobertaConfig(vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=34, **sizes)
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    transformers.RobertaModel(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder
