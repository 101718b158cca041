"""How Neo4j Browser draws kbgraph's nodes: by name, large enough to read, and in the colour of their type."""

import json
from colorsys import hls_to_rgb

from kbgraph.common.vocabulary import TYPE_HUES

_INK = "#1c2430"


def _colours(hue: int, saturation: float = 0.62) -> dict[str, str]:
    def shade(lightness: float) -> str:
        return "#" + bytes(round(255 * part) for part in hls_to_rgb(hue / 360, lightness, saturation)).hex()

    return {"color": shade(0.86), "border-color": shade(0.55)}


def style_command() -> str:
    """A line to run in Browser. Of two rules that fit a node, the later wins."""
    ink = {"text-color-internal": _INK, "text-color-external": _INK}
    line = {"color": "#a5abb6", "shaft-width": "1px", "padding": "3px"}
    rules = {
        "node": {"diameter": "50px", "border-width": "2px", "font-size": "12px", **_colours(215, 0.1), **ink},
        # Browser leaves little room between nodes, and cuts a relation's name that is any larger.
        "relationship": {"caption": "<type>", "font-size": "8px", **line, **ink},
        "node.Kbgraph": {"caption": "{name}", "diameter": "120px", **_colours(215, 0.1)},
        "node.Name": {"caption": "{key}", "diameter": "80px", "font-size": "10px", "color": "#ffffff"},
        "node.KbgraphDocument": {"caption": "{text}", "font-size": "10px", **_colours(48, 1)},
        **{f"node.{name.capitalize()}": _colours(hue) for name, hue in TYPE_HUES.items()},
    }
    return f":style {json.dumps(rules)}"
