"""What a classifier of text must beat. Each has the same examples as the model, the labels' own texts included."""

import warnings

import numpy as np
import torch
from scipy.sparse import hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from torch import Tensor
from tqdm import tqdm

from boxexp.tasks.classification.neighbours import Neighbours
from boxexp.tasks.classification.scorer import Inputs
from boxexp.tasks.classification.text_vectors import meanings

MOST_SVM_PAIRS = 100_000_000  # of an example and a label, since an SVM is fitted for each label

# Like the model's own settings, these were chosen on the validation items of NAICS and the job titles.
_VOTERS, _VOTE_TEMPERATURE, _SVM_C = 30, 0.12, 3.0


def cosine(examples: Neighbours, inputs: Inputs) -> Tensor:
    """To each label's name and definition. Like the others, it gives (items, choices)."""
    return meanings(inputs.vectors) @ examples.vectors[: examples.marks.shape[1]].T


def neighbours(examples: Neighbours, inputs: Inputs) -> Tensor:
    """The nearest examples by cosine vote, each with a weight that falls with its distance."""
    votes = []
    for part in inputs.parts(128):
        cosines = meanings(part.vectors) @ examples.vectors.T
        nearest = cosines.topk(min(_VOTERS, cosines.shape[1]))
        weights = torch.zeros_like(cosines).scatter_(
            1, nearest.indices, (nearest.values / _VOTE_TEMPERATURE).softmax(1)
        )
        votes.append(weights.numpy() @ examples.marks)
    return torch.from_numpy(np.concatenate(votes))


def svm(examples: Neighbours, inputs: Inputs) -> Tensor:
    """TF-IDF of words, pairs of words and runs of letters, and a linear SVM of each label against the rest."""
    known, asked = (
        hstack([spelling.tfidf(texts) for spelling in examples.spellings], "csr", np.float64)
        for texts in (examples.texts, inputs.given.tolist())
    )
    columns = np.unique(known.indices)
    known, asked, members = known[:, columns], asked[:, columns], examples.marks.T.tocsr()
    margins = torch.zeros(len(inputs.given), members.shape[0])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for choice in tqdm(range(members.shape[0]), "SVM baseline", leave=False, disable=None, delay=1):
            has_it = members[[choice]].toarray()[0]
            if not has_it.all():
                machine = LinearSVC(C=_SVM_C, dual=True, tol=0.1, random_state=0).fit(known, has_it)
                margins[:, choice] = torch.from_numpy(asked @ machine.coef_[0] + machine.intercept_)
    return margins


def baselines(examples: Neighbours, inputs: Inputs) -> dict[str, Tensor]:
    is_small = examples.marks.shape[0] * examples.marks.shape[1] <= MOST_SVM_PAIRS
    return {one.__name__: one(examples, inputs) for one in (cosine, neighbours, svm) if one is not svm or is_small}
