"""A pretrained sentence encoder, run by ONNX Runtime. Only its download uses the network."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128

from ccgtool.data.vectors import Origin, directions
from ccgtool.errors import CcgError
from ccgtool.reporting import announce

SHORT_NAMES = {"english": "Xenova/all-MiniLM-L6-v2"}
PIECE_BYTES = 560  # About a hundred words: sentence encoders are trained on no more.
MOST_PIECES = 4
OPENING_WEIGHT = 2.5  # A text's first piece says most about its subject.
_MOST_TOKENS = 256
_MOST_UNKNOWN, _LEAST_BYTES = 0.2, 2.3  # The share of unknown tokens, and the bytes in a token.
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
# In order of preference. Eight bits take half the time, and lose next to nothing.
_GRAPHS = "onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"
_NEEDED = f"{_TOKENIZER} and onnx/model.onnx"


class SentenceEncoder:
    """Safe across threads. It takes one text at a time, as a batch would change its rounding."""

    def __init__(self, folder: Path, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._folder = folder
        graph = next((folder / each for each in _GRAPHS if (folder / each).is_file()), None)
        if graph is None or not (folder / _TOKENIZER).is_file():
            raise _unsuitable(name, f"it lacks {_NEEDED}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            pooling = json.loads(_bytes_of(folder / _POOLING) or b"{}")
            self._takes_first_token = bool(pooling.get("pooling_mode_cls_token"))
            self._inputs = [each.name for each in self._session.get_inputs()]
            outputs = [each.name for each in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            width = len(self._of_piece("A short sentence."))
        except Exception as fault:  # Neither library has one base class for its faults.
            raise _unsuitable(name, f"it does not run on a text ({str(fault)[:100]})") from fault
        if "logits" in self._output:
            raise _unsuitable(name, "it gives scores, not vectors")
        digest = xxh3_128()
        for path in graph, folder / _TOKENIZER, folder / _POOLING:
            digest.update(_bytes_of(path))
        self.origin = Origin(width, name, digest.hexdigest())

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine opens the folder, or downloads the encoder, for itself."""
        return _reopened, (self._folder, self.origin)

    def vector(self, text: str) -> np.ndarray:
        """The mean over a few pieces that are spread through the text; zero if it is blank."""
        total = np.zeros(self.origin.width, np.float32)
        for number, piece in enumerate(_pieces(text)):
            total += (1 if number else OPENING_WEIGHT) * self._of_piece(piece)
        return total

    def _of_piece(self, piece: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(piece).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        states = self._session.run([self._output], {key: known[key] for key in self._inputs})[0][0]
        if states.ndim == 2:
            states = states[0] if self._takes_first_token else states.mean(axis=0)
        return directions(states[None].astype(np.float32))[0]

    def require_language_of(self, texts: Sequence[str], name: str) -> None:
        """An encoder spells out a script that it was not trained on, or has no tokens for it."""
        words = re.findall(r"[^\W\d_]+", " ".join(text[:PIECE_BYTES] for text in texts))
        tokens = [
            token
            for word in words
            for token in self._tokenizer.encode(word, add_special_tokens=False).tokens
        ]
        n_unknown = sum(token.lower() in ("[unk]", "<unk>") for token in tokens)
        size = len("".join(words).encode())
        if len(tokens) > 100 and (
            n_unknown > _MOST_UNKNOWN * len(tokens) or size < _LEAST_BYTES * len(tokens)
        ):
            raise CcgError(
                f"{self.origin.name} cannot read the language of {name}. "
                "Give `--meaning` a multilingual encoder, or give your own `--vectors`."
            )


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _pieces(text: str) -> list[str]:
    content = " ".join(text.split()).encode(errors="replace")
    count = -(-len(content) // PIECE_BYTES)

    def cut(number: int) -> int:
        at = number * len(content) // count
        return max(at, content.find(b" ", at, at + 30)) if number else 0

    chosen = np.linspace(0, count - 1, min(count, MOST_PIECES)).round().astype(int).tolist()
    return [content[cut(each) : cut(each + 1)].decode(errors="ignore").strip() for each in chosen]


def _unsuitable(name: str, cause: str) -> CcgError:
    return CcgError(
        f"{name} cannot serve as a sentence encoder: {cause}. "
        "Use `--meaning english`, or encode the texts yourself and give `--vectors`."
    )


def encoder_named(name: str) -> SentenceEncoder:
    """From a short name, a folder or the hub. It is downloaded if this machine lacks it."""
    _require_extra()
    if name.lower() not in SHORT_NAMES and Path(name).is_dir():
        folder = Path(name).resolve()
        encoder = _opened(folder, folder.name)
    else:
        name = SHORT_NAMES.get(name.lower(), name)
        folder = _in_hub_cache(name) or _downloaded(name)
        encoder = _opened(folder, name)
    with suppress(OSError):
        _signpost(encoder.origin).parent.mkdir(parents=True, exist_ok=True)
        _signpost(encoder.origin).write_text(str(folder), encoding="utf-8")
    return encoder


def encoder_of(origin: Origin, owner: str) -> SentenceEncoder:
    """The one that a file was made with. A file never starts a download."""
    _require_extra()
    with suppress(OSError, ValueError, CcgError):
        encoder = _opened(Path(_signpost(origin).read_text(encoding="utf-8")), origin.name)
        if origin.suits(encoder.origin):
            return encoder
    folder = _in_hub_cache(origin.name)
    if folder and origin.suits((encoder := _opened(folder, origin.name)).origin):
        return encoder
    name = origin.name if "/" in origin.name else "FOLDER"
    raise CcgError(
        f"{owner} was made with {origin}, which is not on this machine. "
        f"Fetch it once by vectorizing with `--meaning {name}`."
    )


def _reopened(folder: Path, origin: Origin) -> SentenceEncoder:
    encoder = _opened(folder, origin.name) if folder.is_dir() else encoder_named(origin.name)
    origin.require(encoder.origin, "a worker's copy", "The corpus")
    return encoder


def _opened(folder: Path, name: str) -> SentenceEncoder:
    paths = (folder / each for each in (*_GRAPHS, _TOKENIZER, _POOLING))
    return _kept(folder, name, tuple(path.stat().st_mtime_ns for path in paths if path.exists()))


@lru_cache(2)
def _kept(folder: Path, name: str, _times_written: tuple[int, ...]) -> SentenceEncoder:
    return SentenceEncoder(folder, name)


def _signpost(origin: Origin) -> Path:
    """Files hold no paths, so this machine notes where it last saw each encoder."""
    from platformdirs import user_cache_path

    key = xxh3_128(origin.weights.encode(errors="replace")).hexdigest()
    return user_cache_path("ccgtool", appauthor=False) / "encoders" / key


def _require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise CcgError('Meaning needs more libraries: pip install "ccgtool[meaning]"')


def _in_hub_cache(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # Not a name that the hub could have.
        if isinstance(found := try_to_load_from_cache(name, _TOKENIZER), str):
            folder = Path(found).parent
            return folder if any((folder / each).is_file() for each in _GRAPHS) else None
    return None


def _downloaded(name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    def fetched(file: str) -> str | None:
        try:
            return hf_hub_download(name, file)
        except errors.LocalEntryNotFoundError as fault:
            # A mirror answers with a bare 404, which the client takes for a lost connection.
            cause = fault.__cause__
            if isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code == 404:
                return None
            raise
        except errors.EntryNotFoundError:
            return None

    announce(f"Downloading {name} from the Hugging Face hub. This happens once.")
    try:
        if not any(map(fetched, _GRAPHS)):
            raise _unsuitable(name, f"it lacks {_NEEDED}")
        fetched(_POOLING)
        tokenizer = fetched(_TOKENIZER)  # Last, as it marks the download as whole.
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as fault:
        raise CcgError(
            f"{name} is neither a folder nor an open model on the Hugging Face hub. "
            "Check `--meaning`; 'english' is the usual choice."
        ) from fault
    except CcgError:
        raise
    except Exception as fault:  # The hub's client passes on those of its HTTP library.
        raise CcgError(
            f"Cannot download {name} from the Hugging Face hub. Check the name and the "
            f"connection, or give `--meaning` a folder that holds its {_NEEDED}."
        ) from fault
    if tokenizer is None:
        raise _unsuitable(name, f"it lacks {_NEEDED}")
    return Path(tokenizer).parent
