"""Take the pictures of the teachers' guide: python docs/pictures.py. It needs Chromium and LibreOffice."""

import io
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import pypdfium2
from docx.enum.section import WD_ORIENT
from docx.shared import Inches
from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import expect, sync_playwright

DOCS = Path(__file__).parent
WALK = runpy.run_path(str(DOCS.parent / "tests" / "teachers_walk.py"))
COMMENTS_IN_MARGIN = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Writer/Print/Content"><prop oor:name="Note"><value>4</value></prop></item>
</oor:items>"""


def first_page(path):
    """On wide paper, since LibreOffice 7.4 misprints a highlight that spans lines."""
    document, profile = docx.Document(path), path.parent / "profile"
    [page] = document.sections
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, page.page_height, page.page_width
    page.left_margin = page.right_margin = Inches(0.6)
    document.save(path)
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(COMMENTS_IN_MARGIN)
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--print-to-file"]
    subprocess.run([*command, "--outdir", path.parent, path], check=True, capture_output=True)
    return pypdfium2.PdfDocument(path.with_suffix(".pdf"))[0].render(scale=1.4).to_pil()


def on_screen(part):
    """A dialog comes with the text above it."""
    part.page.mouse.move(0, 0)
    box, above = part.bounding_box(), 190 * (part.get_attribute("role") == "dialog")
    top = box["y"] + part.page.evaluate("scrollY") - above
    clip = {"x": 0, "y": top, "width": WALK["WINDOW"]["width"], "height": box["height"] + above}
    return Image.open(io.BytesIO(part.page.screenshot(clip=clip, full_page=True, animations="disabled")))


def save(picture, path):
    picture = picture.convert("RGB")
    picture = ImageOps.expand(picture.crop(ImageChops.invert(picture).getbbox()), 16, "white")
    path.parent.mkdir(exist_ok=True)
    picture.quantize(256, Image.Quantize.MEDIANCUT).save(path, optimize=True)


def main(folder):
    command = [sys.executable, "-m", "claimgraph", "demo"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as demo, sync_playwright() as tools:
        try:
            expect.set_options(timeout=60_000)
            page = tools.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=WALK["WINDOW"])
            page.goto(re.search(r"http://\S+", demo.stdout.readline())[0])
            for name, part in WALK["walk"](page, folder):
                path = DOCS / "report.png" if name == "report" else DOCS / "pictures" / f"{name}.png"
                save(first_page(part) if isinstance(part, Path) else on_screen(part), path)
        finally:
            demo.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
