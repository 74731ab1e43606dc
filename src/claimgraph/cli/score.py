def score() -> None:
    pass


def evaluate() -> None:
    pass
