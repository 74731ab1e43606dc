"""What the docs let a program depend on: names and parameters, commands and flags, recipe fields, summary columns."""

import inspect

import typer

import claimgraph
from claimgraph.cli.app import app
from claimgraph.training.recipe import Recipe
from support import ROOT


def surface():
    """One line for each. A later release may only add lines."""
    for name in claimgraph.__all__:
        yield from _python(name, getattr(claimgraph, name))
    yield from _command("claimgraph", typer.main.get_command(app))
    documented = (ROOT / "docs" / "reference" / "recipes.md").read_text(encoding="utf-8")
    yield from (f"recipe {name}" for name in Recipe.model_fields if f"`{name}`" in documented)
    yield from (f"summary {place} {name}" for place, name in enumerate(claimgraph.Graph(text="").summary()))


def _python(name, thing):
    yield name
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return
    if hasattr(thing, "from_pretrained"):  # a model, whose other methods are transformers' or its own business
        yield from _python(f"{name}.from_encoder", thing.from_encoder)
        return
    # A `Parser` comes from `load`, so its constructor is its own business too.
    parameters = {} if thing is claimgraph.Parser else inspect.signature(thing).parameters
    for place, parameter in enumerate(parameters.values()):
        place = place if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else "keyword"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        if not parameter.name.startswith("_"):
            yield f"{name} {place} {parameter.name}{default}"
    for member, method in inspect.getmembers(thing, inspect.isroutine) if inspect.isclass(thing) else []:
        if member == "__call__" or not member.startswith("_"):
            yield from _python(f"{name}.{member}", method)


def _command(name, command):
    yield name
    for place, parameter in enumerate(command.params):
        if parameter.param_type_name == "argument":
            yield f"{name} {place}"
        else:
            yield from (f"{name} {flag}" for flag in parameter.opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)
