"""What every model's settings share: each value is checked against its type and range."""

from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, Literal, Self, get_args, get_origin

from repro.errors import ReproError, require_known, require_number, require_whole


def within(default: Any, least: float, most: float) -> Any:
    """A setting with a range of its own. Otherwise a whole number is positive, and a float is from 0 to 1."""
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class BaseSettings:
    """A field is a bool, an int, a float, a `Literal` of names, or the two numbers of a schedule's shape."""

    def __post_init__(self) -> None:
        for one in fields(self):
            object.__setattr__(self, one.name, _checked(one, getattr(self, one.name)))

    def but(self, /, **changes: Any) -> Self:
        """A copy with some values changed, as read from JSON or typed by a user."""
        for name in changes:
            require_known("setting", name, [one.name for one in fields(self)])
        return replace(self, **changes)


def _checked(setting: Field, value: Any) -> Any:
    what = f"setting {setting.name}"
    if setting.type is bool:
        if value not in (True, False):
            raise ReproError(f"The {what} must be True or False, not {value!r}.")
        return bool(value)
    if setting.type is int:
        return require_whole(what, value, *setting.metadata.get("range", (1, 1_000_000)))
    if setting.type is float:
        return require_number(what, value, *setting.metadata.get("range", (0, 1)))
    if get_origin(setting.type) is Literal:
        require_known(f"value of {setting.name}", value, get_args(setting.type))
        return value
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise ReproError(f"The {what} must be two numbers, not {value!r}.")
    return tuple(require_number(what, number, 0.1, 10) for number in value)
