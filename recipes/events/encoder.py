"""Compresses a BERT encoder to about three bits a weight, for `geolinker.events.english.encoder`."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import transformers

from geolinker.disk.model_files import save_arrays
from geolinker.events.english.encoder import KIND, MAX_PIECES, WORDS

# The gap between two levels of a weight, in standard deviations of its row. Halving it costs a bit.
WORD_STEP = 0.82
LAYER_STEP = 0.44

_HIGHEST_LEVEL = np.iinfo(np.int8).max


def compress_encoder(source: str, output: Path, coarseness: float = 1.0) -> None:
    """`coarseness` scales the steps."""
    numbers = transformers.AutoTokenizer.from_pretrained(source).get_vocab()
    model = transformers.AutoModel.from_pretrained(source, add_pooling_layer=False)
    # Text is made ASCII before it is cut into pieces.
    pieces = [piece for piece in sorted(numbers) if piece.isascii() and not piece.startswith("[unused")]
    arrays: dict[str, Any] = {
        "pieces": " ".join(pieces).encode(),
        "heads": model.config.num_attention_heads,
        "layers": model.config.num_hidden_layers,
    }
    for name, parameter in model.named_parameters():
        values = parameter.detach().numpy()
        if name == WORDS:
            arrays |= _quantised(name, values[[numbers[piece] for piece in pieces]], coarseness * WORD_STEP)
        elif name.startswith("encoder") and values.ndim == 2:
            arrays |= _quantised(name, values, coarseness * LAYER_STEP)
        else:
            arrays[name] = (values[: MAX_PIECES + 2] if "position" in name else values).astype(np.float16)
    save_arrays(output, KIND, arrays)


def _quantised(name: str, matrix: Any, step: float) -> dict[str, Any]:
    steps = np.maximum(step * matrix.std(1), np.abs(matrix).max(1) / (_HIGHEST_LEVEL - 1))
    steps = np.maximum(steps, np.finfo(np.float16).tiny).astype(np.float16)
    levels = np.rint(matrix / steps[:, None]).astype(np.int8)
    # The levels hold no repeats, and looking for some would only make the code longer.
    coder = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    coded = coder.compress(levels.tobytes()) + coder.flush()
    return {name: np.frombuffer(coded, np.uint8), f"{name}.steps": steps}
