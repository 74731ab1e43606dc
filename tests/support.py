"""What several test files need: sample essays, tiny models, and ways to run the product."""

import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from claimgraph.formats.reading import read_annotations
from claimgraph.inputs.essays import read_essays
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import find_sources

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "examples" / "essays"
ESSAY_FILE = ROOT / "examples" / "essay.txt"
ESSAY = ESSAY_FILE.read_text(encoding="utf-8")
FAMILIES = ["bert", "roberta", "modernbert", "xlm-roberta", "deberta-v2"]

_MARKUP = re.compile(r"\[(M|C\+|C-|P[+-]\d+) (.*?)\]", re.DOTALL)


def sample_graphs(split="train"):
    return read_annotations(SAMPLES / split)


def essays_in(*paths, are_uploads=False, **options):
    """What the readers give. Their notes are logged, as the command does."""
    essays = list(read_essays(find_sources(paths, are_uploads=are_uploads), ReadOptions(**options)))
    for note in (note for essay in essays for note in essay.notes):
        note.log()
    return essays


def graph(markup, id=None):
    """A graph dict from "[M thesis] [C+ claim for] [C- claim against] [P+1 supports 1] [P-1 attacks 1]"."""
    text, components, relations, done = "", [], [], 0
    for index, match in enumerate(_MARKUP.finditer(markup)):
        text += markup[done : match.start()]
        tag, done = match[1], match.end()
        components.append(
            {
                "id": index,
                "type": {"M": "MajorClaim", "C": "Claim", "P": "Premise"}[tag[0]],
                "start": len(text),
                "end": len(text) + len(match[2]),
                "text": match[2],
                "stance": {"C+": "For", "C-": "Against"}.get(tag),
            }
        )
        text += match[2]
        if tag[0] == "P":
            kind = "supports" if tag[1] == "+" else "attacks"
            relations.append({"source": index, "target": int(tag[2:]), "type": kind})
    return {"id": id, "text": text + markup[done:], "components": components, "relations": relations}


def school_essay(markup, id=None):
    """A graph dict from "[Lead An opening.] [Position A thesis.]"."""
    text, elements = "", []
    for plain, name, quote in re.findall(r"([^[]*)(?:\[(Concluding Statement|\w+) (.*?)\])?", markup, re.DOTALL):
        text += plain
        if name:
            elements.append({"type": name, "start": len(text), "end": len(text) + len(quote), "text": quote})
        text += quote
    return {"id": id, "text": text, "components": [], "relations": [], "elements": elements}


def unpacked(data):
    """A file's bytes or, if it is a zip, those of all that it holds."""
    archive = data.startswith(b"PK") and zipfile.ZipFile(io.BytesIO(data))
    return b"".join(unpacked(archive.read(name)) for name in archive.namelist()) if archive else data


def counts(entry):
    return entry["tp"], entry["fp"], entry["fn"]


def structure(parsed):
    """A graph without its scores, which vary in the last digit between batches."""
    data = parsed if isinstance(parsed, dict) else parsed.to_dict()
    return [
        [{name: value for name, value in item.items() if name != "score"} for item in data[part]]
        for part in ("components", "relations")
    ]


def run_python(*arguments, cwd=None, **environment):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    return result


def save_tiny_encoder(family, folder):
    """A random encoder with a real tokenizer of its family's kind, whose vocabulary is the sample essays'."""
    import transformers

    tokenizer_class = {
        "bert": transformers.BertTokenizer,
        "roberta": transformers.RobertaTokenizer,
        "modernbert": transformers.RobertaTokenizer,
        "xlm-roberta": transformers.XLMRobertaTokenizer,
        "deberta-v2": transformers.DebertaV2Tokenizer,
    }[family]
    texts = [essay["text"] for essay in sample_graphs()]
    if family == "bert":  # WordPiece training breaks ties at random, so every run would learn from other ids
        tokenizer = tokenizer_class.from_pretrained(ROOT / "tests" / "frozen" / "parser-v1")
    else:
        tokenizer = tokenizer_class().train_new_from_iterator([texts], 600, show_progress=False)
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
        **ids,
    )
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def untrained(model_type, encoder, **settings):
    """A model with random heads, and its tokenizer. Its graphs are nonsense, which tests the decoder hard."""
    import transformers

    from claimgraph.checkpoints.models import MODELS

    transformers.set_seed(0)
    parts = transformers.AutoModel.from_pretrained(encoder), transformers.AutoTokenizer.from_pretrained(encoder)
    if model_type == "claimgraph-edu-ap":
        settings = {"segmenter": tiny_segmenter(encoder, Path(f"{encoder}-segmenter")), "biaffine_size": 8} | settings
    elif model_type == "claimgraph-parser":
        settings = {"span_size": 16} | settings
    return MODELS[model_type].from_encoder(parts[0], window=64, **settings).eval(), parts[1]


def school_parser(encoder):
    """An untrained parser with an element head, and its tokenizer."""
    from claimgraph.model_code.elements import SCHOOL_ELEMENTS
    from claimgraph.model_code.scheme import ESSAY_SCHEME

    scheme = vars(ESSAY_SCHEME) | {"element_types": SCHOOL_ELEMENTS}
    return untrained("claimgraph-parser", encoder, scheme=scheme, element_size=16)


def tiny_segmenter(encoder, folder):
    for part in untrained("claimgraph-segmenter", encoder):
        part.save_pretrained(folder)
    return folder
