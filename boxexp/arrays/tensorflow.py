"""TensorFlow's operations under the names that NumPy and torch share, with torch's gradients at ties."""

from typing import Any

import numpy as np
import tensorflow as tf

from boxexp import arrays

inf, clip = np.inf, arrays.clip
abs, exp, expm1, log, log1p = tf.abs, tf.exp, tf.math.expm1, tf.math.log, tf.math.log1p
sqrt, tanh = tf.sqrt, tf.tanh
sum, prod, mean, amax, amin, any = (getattr(tf, f"reduce_{op}") for op in ("sum", "prod", "mean", "max", "min", "any"))
ones_like, zeros_like, reshape, stack = tf.ones_like, tf.zeros_like, tf.reshape, tf.stack


def finfo(dtype: Any) -> Any:
    return np.finfo(tf.as_dtype(dtype).as_numpy_dtype)


def where(condition: Any, a: Any, b: Any) -> Any:
    """A plain number would be rounded to float32 on its way to float64."""
    dtype = (b if isinstance(a, int | float) else a).dtype
    return tf.where(condition, tf.convert_to_tensor(a, dtype), tf.convert_to_tensor(b, dtype))


def maximum(a: Any, b: Any) -> Any:
    """At a tie each gets half the gradient, where tf.maximum gives it all to the first."""
    return tf.where(a > b, a, tf.where(a < b, b, a / 2 + b / 2))


def minimum(a: Any, b: Any) -> Any:
    return -maximum(-a, -b)


def logaddexp(a: Any, b: Any) -> Any:
    return maximum(a, b) + log1p(exp(-abs(a - b)))


def floating(x: Any) -> Any:
    """A variable stays one, so that a box follows it."""
    return x if tf.as_dtype(x.dtype) in (tf.float32, tf.float64) else tf.cast(x, tf.float32)


def halves(vectors: Any) -> Any:
    return tf.stack(tf.split(vectors, 2, -1), -2)  # a reshape would need every size, and a graph may not know them


def pick(x: Any, index: Any) -> Any:
    if not (isinstance(index, list | np.ndarray) or tf.is_tensor(index)):
        return x[index]
    index = tf.convert_to_tensor(index)
    return tf.boolean_mask(x, index) if index.dtype == tf.bool else tf.gather(x, index)


def all_true(condition: Any, message: str) -> bool:
    """In a graph the values are not known yet, so the check becomes a part of it."""
    if tf.executing_eagerly():
        return bool(tf.reduce_all(condition))
    tf.debugging.Assert(tf.reduce_all(condition), [message])
    return True
