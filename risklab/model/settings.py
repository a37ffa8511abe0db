"""Typed settings: a view declares its controls as the attributes of a class."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

from risklab.model.controls import Control, Number, Preset, Value, get_presets

type ChosenValues = Mapping[str, Value | Preset]


class Settings:
    """The values of one view's controls. Controls are shown in the order of their definition.

    >>> class ExampleSettings(Settings):
    ...     w = Number("w", 0.0, 6.0, default=2.0, step=0.02)
    >>> ExampleSettings.resolve({"w": 3}).w, ExampleSettings.resolve({"w": 7}).w
    (3.0, 2.0)
    """

    controls: ClassVar[dict[str, Control[Any]]] = {}

    def __init_subclass__(cls) -> None:
        cls.controls = {
            name: control
            for base in reversed(cls.__mro__)
            for name, control in vars(base).items()
            if isinstance(control, Control)
        }
        for name, control in cls.controls.items():
            if name != control.key:
                raise TypeError(f"{cls.__name__}.{name} holds the control for {control.key!r}")

    @classmethod
    def resolve(cls, chosen: ChosenValues) -> Self:
        """Give each control its chosen value if that is valid, and otherwise its default."""
        settings, chosen_keys = cls(), set()
        presets: list[tuple[Number[float], Preset]] = []
        for key, control in cls.controls.items():
            value = chosen.get(key)
            if value is not None and value not in get_presets(control):
                value = control.parse(value)
            if value is None:
                value = control.get_default()
            else:
                chosen_keys.add(key)
            if isinstance(value, Preset) and isinstance(control, Number):
                presets.append((control, value))
            else:
                setattr(settings, key, value)
        settings.apply_constraints(chosen_keys)
        # Integer sizes come first, because the preset of a penalty may depend on them.
        for number, preset in sorted(presets, key=lambda pair: not pair[0].is_integer):
            value = min(max(preset.compute_value(settings), number.low), number.high)
            setattr(settings, number.key, number.parse(value))
        return settings

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        """Adjust values that depend on one another, such as j ≤ p, before presets are computed.

        The controls show the adjusted values, which must stay in range. Settings that are not in
        `chosen_keys` are at their defaults.
        """

    def to_dict(self) -> dict[str, Value]:
        return {key: getattr(self, key) for key in self.controls}
