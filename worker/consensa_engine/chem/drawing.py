"""Small drawings of structures."""

from collections import defaultdict
from xml.etree import ElementTree

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

_WIDTH, _HEIGHT = 240, 160
_SVG = "http://www.w3.org/2000/svg"


def svg(smiles: str) -> bytes:
    """A drawing of a few kilobytes, so that a page can hold a thousand. Labels from the file are not drawn."""
    canvas = rdMolDraw2D.MolDraw2DSVG(_WIDTH, _HEIGHT, -1, -1, True)
    options = canvas.drawOptions()
    options.clearBackground, options.bondLineWidth, options.minFontSize = False, 1.3, 9
    options.updateAtomPalette({9: (0, 0.55, 0.6), 16: (0.65, 0.55, 0), 17: (0, 0.55, 0)})
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, Chem.MolFromSmiles(smiles.split()[0]) or Chem.Mol())
    canvas.FinishDrawing()
    return _compact(ElementTree.fromstring(canvas.GetDrawingText()))


def _compact(drawing: ElementTree.Element) -> bytes:
    """RDKit spells out a long style on each half of each bond. Here a style is given once."""
    paths: dict[str, list[str]] = defaultdict(list)
    letters: dict[str, list[ElementTree.Element]] = defaultdict(list)
    for part in drawing:
        if part.tag.endswith("text"):
            letters[part.attrib["style"]].append(part)
        elif outline := part.get("d"):
            paths[part.attrib["style"]].append(outline)
    root = ElementTree.Element("svg", xmlns=_SVG, viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    for style, outlines in paths.items():
        ElementTree.SubElement(root, "path", _attributes(style), d="".join(outlines).replace(" L ", "L"))
    for style, parts in letters.items():
        group = ElementTree.SubElement(root, "g", _attributes(style))
        for part in parts:
            ElementTree.SubElement(group, "text", x=part.attrib["x"], y=part.attrib["y"]).text = part.text
    return ElementTree.tostring(root)


def _attributes(style: str) -> dict[str, str]:
    """A style as SVG's own attributes, since a report's security policy allows no `style`."""
    return dict(rule.split(":", 1) for rule in style.split(";") if rule)
