"""Short labels for column names, for figures."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

from risklab.data.messages import format_excerpt


def shorten_names(names: Iterable[str], limit: int = 18) -> dict[str, str]:
    """Map each name to a label of at most `limit` characters that no other name has.

    Names that start alike keep their start and the part where they differ. Labels are plain text:
    escape them before use in HTML.

    >>> names = ["household income in 2023", "household income in 2024", "age"]
    >>> list(shorten_names(names).values())
    ['household…2023', 'household…2024', 'age']
    """
    labels = {name: format_excerpt(name, limit) for name in names}
    groups = defaultdict(list)
    for name, label in labels.items():
        groups[label].append(name)
    used_labels = {label for label, group in groups.items() if len(group) == 1}
    for group in (sorted(group) for group in groups.values() if len(group) > 1):
        for index, name in enumerate(group):
            neighbours = group[max(index - 1, 0) : index] + group[index + 1 : index + 2]
            shared_length = max(len(commonprefix([name, other])) for other in neighbours)  # noqa: RUF071
            label = candidate = _elide_middle(name, shared_length, limit)
            number = index
            while label in used_labels:
                number += 1
                label = format_excerpt(candidate, limit - len(f" #{number}")) + f" #{number}"
            labels[name] = label
            used_labels.add(label)
    return labels


def _elide_middle(name: str, shared_length: int, limit: int) -> str:
    """Keep the start of `name`, and the word in which it first differs from its neighbours."""
    head_length = limit // 2
    tail_length = limit - head_length - 1
    start = min(shared_length, len(name) - 1)
    while start > max(shared_length - tail_length + 3, 0) and name[start - 1].isalnum():
        start -= 1
    return format_excerpt(f"{name[:head_length]}…{name[start : start + tail_length]}", limit)
