"""How a tool fails."""


class ToolError(Exception):
    """A failure with a stable snake_case code, which becomes the envelope's `error`."""

    def __init__(self, code: str, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.hint = code, message, hint
