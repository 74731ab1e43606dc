"""A teacher's notes to the student. They change nothing in the argument, so they do not make an essay corrected."""

from dataclasses import replace

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph, TeacherNote
from claimgraph.model_code.processing_document import Document

MAX_NOTE_CHARACTERS = 5000


def noted(graph: Graph, start: int, end: int, note: str, replaces: TeacherNote | None = None) -> Graph:
    """The graph with a note on the words between two offsets, and without the note that it `replaces`, if any."""
    notes, note = list(graph.teacher_notes or ()), note.strip()
    if replaces:
        if replaces not in notes:
            raise ClaimgraphError("That note has changed since this page showed it. Reload the page.")
        notes.remove(replaces)
    elif not note:
        raise ClaimgraphError("Write your note first.")
    if len(note) > MAX_NOTE_CHARACTERS:
        raise ClaimgraphError(f"A note holds up to {MAX_NOTE_CHARACTERS:,} characters. Split it in two.")
    if note:
        document = Document.from_text(graph.text)
        if not (words := document.touched(start, end)) or start >= end:
            raise ClaimgraphError("Choose some words first.")
        start, end = document.offsets(words)
        notes.append(TeacherNote(start=start, end=end, note=note))
    return replace(graph, teacher_notes=tuple(sorted(notes, key=lambda own: own.start)))
