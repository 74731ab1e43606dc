"""Every public name has a docstring with an example, and the example runs."""

import doctest
import inspect
import sys

import pytest

import claimgraph
from support import ROOT


def public_things():
    for name in claimgraph.__all__:
        thing = getattr(claimgraph, name)
        yield pytest.param(thing, id=name)
        is_model = hasattr(thing, "from_pretrained")  # of its methods, only transformers' and from_encoder are public
        for member in vars(thing) if inspect.isclass(thing) and not is_model else []:
            value = getattr(thing, member)
            if inspect.isroutine(value) and (member == "__call__" or not member.startswith("_")):
                yield pytest.param(value, id=f"{name}.{member}")


@pytest.mark.parametrize("thing", list(public_things()))
def test_a_public_name_has_an_example_that_runs(thing, monkeypatch, tiny_encoder, segmenter_folder, tmp_path):
    monkeypatch.chdir(ROOT)
    names = vars(sys.modules[thing.__module__]) | {"claimgraph": claimgraph}
    names |= {"encoder_name": str(tiny_encoder()), "segmenter_folder": segmenter_folder, "folder": tmp_path}
    example = doctest.DocTestParser().get_doctest(thing.__doc__ or "", names, thing.__qualname__, None, 0)
    assert any(step.want for step in example.examples), "add an example, with its result, to the docstring"
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example, out=report.append)
    assert not result.failed, "".join(report)
