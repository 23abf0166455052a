"""Builds of bitbake-setup. Its `update` replaces conf/ with what the setup's JSON configuration describes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

LAYERS_KEY = "bb-layers-file-relative"
FRAGMENTS_KEY = "oe-fragments"


@dataclass(frozen=True)
class SetupConfig:
    name: str
    """Of the chosen entry under `configurations`."""
    path: Path | None
    """None if it comes from a registry or a URL, and so is not the user's to edit."""

    @classmethod
    def of_build(cls, build: Path) -> SetupConfig | None:
        """bitbake-setup notes what it was started with in config/, beside the build."""
        try:
            noted = json.loads((build.parent / "config/config-upstream.json").read_bytes())
            path = Path(noted["path"]) if noted["type"] == "local" else None
            config = cls(str(noted["bitbake-config"]["name"]), path if path and path.is_file() else None)
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return config if build.name == "build" else None


def with_entry(text: str, name: str, key: str, entry: str) -> str | None:
    """The JSON text with an entry in a list of the named configuration. None if there is no such configuration."""
    if (config := _configuration(text, name)) is None:
        return None
    listed = _child(config, key)
    if listed is None:
        last_key, last_value = config.value[-1]
        indent = text[: last_key.start_mark.index].rpartition("\n")[2]
        newline = "\r\n" if "\r\n" in text else "\n"
        gap = " " if indent.strip() else newline + indent
        return _spliced(text, last_value.end_mark.index, f",{gap}{json.dumps(key)}: [{json.dumps(entry)}]")
    if not isinstance(listed, yaml.SequenceNode):
        return None
    if any(item.value == entry for item in listed.value):
        return text
    if not listed.value:
        return _spliced(text, listed.start_mark.index + 1, json.dumps(entry))
    return _spliced(text, listed.value[-1].end_mark.index, f", {json.dumps(entry)}")


def without_entry(text: str, name: str, key: str, entry: str) -> str:
    """Undoes `with_entry`. The key goes with its last entry."""
    config = _configuration(text, name)
    listed = _child(config, key) if config else None
    if config is None or not isinstance(listed, yaml.SequenceNode):
        return text
    entries = [item.value for item in listed.value]
    if entry not in entries:
        return text
    if len(entries) > 1:
        spans, index = [(item, item) for item in listed.value], entries.index(entry)
    else:
        spans, index = config.value, [value for _, value in config.value].index(listed)
    if index:
        return text[: spans[index - 1][1].end_mark.index] + text[spans[index][1].end_mark.index :]
    return text[: spans[0][0].start_mark.index] + text[spans[1][0].start_mark.index :]


def _spliced(text: str, index: int, addition: str) -> str:
    return text[:index] + addition + text[index:]


def _configuration(text: str, name: str) -> yaml.MappingNode | None:
    """JSON is YAML, but for tabs, and YAML's parser tells where each value is. So the rest of the text stays."""
    try:
        root = yaml.compose(text.replace("\t", " "), yaml.BaseLoader)
    except yaml.YAMLError:
        return None
    return _find(_child(root, "bitbake-setup"), name)


def _find(parent: yaml.Node | None, name: str) -> yaml.MappingNode | None:
    """Configurations nest, and bitbake-setup joins their names."""
    listed = _child(parent, "configurations")
    for config in listed.value if isinstance(listed, yaml.SequenceNode) else ():
        named = _child(config, "name")
        part = named.value if isinstance(named, yaml.ScalarNode) else ""
        if _child(config, "configurations") is None:
            if part == name and isinstance(config, yaml.MappingNode):
                return config
        elif name.startswith(part) and (found := _find(config, name.removeprefix(part))):
            return found
    return None


def _child(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)
