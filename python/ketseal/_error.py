from typing import Any


class Error(Exception):
    """Every failure of Ketseal.

    Attributes:
        kind: "check", "usage", "input", "limit", "file", "overflow", "memory" or "device".
        file, line, column: Where in a file or a text the fault is, if that is known. They count from 1.
        op: The index of the op at which a run failed, if one did.
    """

    __module__ = "ketseal"

    def __init__(
        self, kind: str, message: str, position: tuple[str, int, int] | None = None, op: int | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.file = position[0] if position else None
        self.line = position[1] if position else None
        self.column = position[2] if position else None
        self.op = op

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, str(self)), self.__dict__
