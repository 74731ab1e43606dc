import json

import claimgraph
from support import ESSAY, ESSAY_FILE, FAMILIES, run_python, structure, untrained

# Opens each folder with transformers alone, saves it again, and opens that.
STRANGER = """
import json, sys
sys.modules["claimgraph"] = None
from transformers import AutoModel, pipeline

text = open(sys.argv[1], encoding="utf-8").read()
graphs = []
for number, folder in enumerate(sys.argv[2:]):
    pipe = pipeline("argument-mining", model=folder, trust_remote_code=True)
    AutoModel.from_pretrained(folder, trust_remote_code=True).save_pretrained(f"copy{number}")
    pipe.tokenizer.save_pretrained(f"copy{number}")
    again = pipeline("argument-mining", model=f"copy{number}", trust_remote_code=True)
    batched = again(["", text, "Ban cars now"], batch_size=2)
    assert [graph["text"] for graph in batched] == ["", text, "Ban cars now"]
    assert again([]) == []
    assert [c["text"] for c in again("Ban cars now", spans=[(4, 8)])["components"]] == ["cars"]
    graphs.append([pipe(text), batched[1]])
print(json.dumps(graphs))
"""


def test_checkpoints_give_the_same_graphs_with_transformers_alone(tmp_path, tiny_encoder):
    from claimgraph.checkpoints.folders import find_checkpoint

    expected = {find_checkpoint("small"): claimgraph.parse(ESSAY)}
    for model_type, family in [("claimgraph-tagger", "bert"), *(("claimgraph-parser", name) for name in FAMILIES)]:
        model, tokenizer = untrained(model_type, tiny_encoder(family))
        folder = tmp_path / f"{model_type}-{family}"
        expected[folder] = claimgraph.Parser(model.predictor(tokenizer))(ESSAY)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        assert claimgraph.load(folder)(ESSAY) == expected[folder]

    results = json.loads(run_python("-c", STRANGER, ESSAY_FILE, *expected, cwd=tmp_path).stdout)
    for parsed, (first, again) in zip(expected.values(), results, strict=True):
        assert parsed.components
        assert first == parsed.to_dict()
        assert structure(again) == structure(parsed)
