from claimgraph import Graph, load_corpus
from claimgraph.evaluate_metric.scoring import Scorer
from support import ROOT, SAMPLES, graph


def test_the_module_works_where_claimgraph_cannot_be_imported(stranger):
    ours, gold = graph("[M a] b [C+ c]"), graph("[M a b] [C+ c]")
    call = "evaluate.load(folder).compute(predictions=[ours], references=[gold], alpha=0.25)"
    scores = stranger("import evaluate", call, folder=ROOT / "evaluate_metric", ours=ours, gold=gold)
    assert scores == Scorer(alpha=0.25)([ours], [gold])


def test_pipeline_outputs_and_corpus_rows_work_as_they_are():
    import evaluate

    rows = load_corpus(SAMPLES)["validation"]
    outputs = [Graph(text=rows[0]["text"]).to_dict(), *(Graph.from_dict(row).to_dict() for row in rows.skip(1))]
    expected = Scorer("morio")(outputs, rows, intervals=True)
    metric = evaluate.load(str(ROOT / "evaluate_metric"))
    assert metric.compute(predictions=outputs, references=rows, protocol="morio", intervals=True) == expected
    for output, row in zip(outputs, rows, strict=True):
        metric.add(prediction=output, reference=row)
    assert metric.compute(protocol="morio", intervals=True) == expected
