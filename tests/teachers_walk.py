"""The teachers' guide, step by step in a browser. It is a test, and docs/pictures.py takes the pictures on it."""

import io
import zipfile
from pathlib import Path

import docx
import openpyxl
from playwright.sync_api import expect

CLASS = Path(__file__).parent.parent / "examples" / "class"
WINDOW = {"width": 1000, "height": 800}
NOTE = "Going to bed earlier would give them that too. Could you use this?"


def class_zip(draft, folder):
    """Word files, in the folders that Moodle makes."""
    with zipfile.ZipFile(folder / f"{draft}.zip", "w") as archive:
        for path in sorted((CLASS / draft).iterdir()):
            document, (title, *paragraphs) = docx.Document(), path.read_text(encoding="utf-8").strip().split("\n\n")
            document.add_heading(title)
            for paragraph in paragraphs:
                document.add_paragraph(paragraph)
            document.save(content := io.BytesIO())
            archive.writestr(f"{path.stem}_{ord(path.stem[-1])}_assignsubmission_file_/essay.docx", content.getvalue())
    return Path(archive.filename)


def walk(page, folder):
    """Yields each picture's name, with the part of the page or the Word file that it shows."""
    essay, dialog = page.locator(".shown"), page.get_by_role("dialog")

    def press(name, within=page):
        within.get_by_role("button", name=name, exact=True).click()

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()

    def download(name):
        with page.expect_download() as started:
            press(name)
        return io.BytesIO(started.value.path().read_bytes())

    def change(name, within=dialog):
        with page.expect_response("**/essays/*") as answer:
            press(name, within)
        assert answer.value.ok
        expect(dialog).to_be_hidden()

    page.get_by_role("tab", name="Upload files").click()
    page.locator("input[type=file]").first.set_input_files(class_zip("draft-1", folder))
    expect(page.get_by_role("button", name="Show the arguments")).to_be_visible()
    yield "upload", page.locator(".tabs")
    press("Show the arguments")
    expect(page.locator("tbody th")).to_have_text([f"Student {letter}" for letter in "ABCDEF"])
    yield "class", page.locator("main")

    page.get_by_role("group", name="Thesis found").get_by_role("button", name="Not marked").click()
    expect(page.locator("tbody th:visible")).to_have_text(["Student D"])
    follow("Student D")
    expect(essay.locator(".nothing")).to_contain_text("No argument was found.")
    expect(essay.locator(".facts, mark")).to_have_count(0)
    change("Mark it anyway", essay)
    page.reload()
    expect(essay.locator(".picture .text mark").first).to_be_visible()
    follow("All essays")
    press("Show the whole class")
    follow("Student A")
    expect(essay.locator(".fact-thesis")).to_contain_text("I think our school should start an hour later.")
    yield "report", essay
    change("Save as right", essay)

    follow("All essays")
    follow("Student C")
    passage = essay.locator(".picture mark", has_text="teenagers need more sleep")
    passage.click()
    change("Counterclaim")
    for text in ("A first try.", "A second."):
        passage.click()
        page.get_by_label("Note to the student").fill(text)
        change("Save the note")
    change("Remove the note", essay.locator(".picture li", has_text="A second."))
    press("Change the note", essay)
    expect(page.get_by_label("Note to the student")).to_have_value("A first try.")
    page.get_by_label("Note to the student").fill(NOTE)
    yield "correct", dialog
    change("Save the note")
    expect(essay.locator(".picture .note")).to_have_text([NOTE])
    essay.get_by_text("Comments to hand back").click()
    promised = essay.locator(".comments .note").all_text_contents()
    follow("All essays")
    bar = page.get_by_role("group", name="Counter-argument").get_by_role("button", name="Yes")
    bar.click()
    expect(page.locator("tbody th:visible")).to_have_count(int(bar.locator("b").text_content()))
    expect(page.get_by_role("link", name="Student C")).to_be_visible()
    sheet = openpyxl.load_workbook(download("Download the gradebook")).active
    assert [row[0] for row in sheet.values if row[-1] == "yes"] == ["Student A", "Student C"]

    archive = zipfile.ZipFile(download("Hand back in Word"))
    assert sorted(archive.namelist()) == [f"Student {letter}.docx" for letter in "ABCDEF"]
    returned = docx.Document(path := archive.extract("Student C.docx", folder))
    assert returned.paragraphs[0].style.name == "Heading 1"
    comments = [" ".join(own.text.split("\n")) + f" {own.author}" * (own.text == NOTE) for own in returned.comments]
    assert comments == promised and f"{NOTE} Your teacher" in comments
    yield "returned", Path(path)

    follow("← Other essays")
    expect(page.get_by_role("tab", name="Upload files", selected=True)).to_be_visible()
    page.get_by_role("tab", name="Compare drafts").click()
    page.locator("#old-drafts input[type=file]").set_input_files(folder / "draft-1.zip")
    page.locator("#new-drafts input[type=file]").set_input_files(class_zip("draft-2", folder))
    press("Show what changed")
    expect(page.locator("#index")).to_contain_text("Who gained what")
    expect(page.locator("tbody th")).to_have_text([f"Student {letter}" for letter in "ABCDEF"])
    yield "gains", page.locator("#index")
    follow("Student C")
    expect(essay.locator(".draft ins").first).to_contain_text("However")
    yield "drafts", essay

    follow("Report of the new drafts")
    second = zipfile.ZipFile(download("Hand back in Word"))
    returned = docx.Document(second.open("Student C.docx"))
    comments = [own.text for own in returned.comments]
    assert returned.paragraphs[0].style.name == "Heading 1" and NOTE not in comments
    assert any(own.startswith("Your counter-argument") for own in comments) and len(second.namelist()) == 5
