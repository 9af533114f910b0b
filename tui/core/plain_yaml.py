"""Reads YAML that programs wrote, or that ships with gputui."""

from __future__ import annotations

from typing import Any

import yaml

MAX_DEPTH = 16


class TooDeep(yaml.YAMLError):
    pass


def load_plain_yaml(document: str) -> Any:
    """Every scalar stays text, and an alias is None. `yaml.load` is three times slower, and deep nesting crashes it."""
    stack: list[list[Any]] = [[]]
    for event in iter(yaml.CBaseLoader(document).get_event, None):
        if isinstance(event, yaml.ScalarEvent):
            stack[-1].append(event.value)
        elif isinstance(event, yaml.AliasEvent):
            stack[-1].append(None)
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append([])
            if len(stack) > MAX_DEPTH:
                raise TooDeep
        elif isinstance(event, yaml.CollectionEndEvent):
            items = stack.pop()
            is_mapping = isinstance(event, yaml.MappingEndEvent)
            stack[-1].append(dict(zip(map(str, items[::2]), items[1::2], strict=True)) if is_mapping else items)
        elif isinstance(event, yaml.DocumentEndEvent):
            break
    return next(iter(stack[0]), None)
