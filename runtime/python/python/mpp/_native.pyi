from collections.abc import Callable
from os import PathLike
from typing import final

__all__ = ["Running", "Runtime"]

@final
class Runtime:
    def __new__(
        cls,
        from_env: bool,
        home: str | PathLike[str] | None,
        cache: str | PathLike[str] | None,
        policy: str | None,
        audit_folder: str | PathLike[str] | None,
        keep_records: bool,
        concurrency: tuple[int, int] | None,
        keep_responses: bool,
    ) -> Runtime: ...
    def start(
        self,
        target: str,
        input: str,
        from_model: bool,
        budget: int | None,
        caller: str | None,
        with_approver: bool,
        with_progress: bool,
    ) -> Running: ...
    def load(self, package: bytes, key: str) -> str: ...
    def load_builtin(self, name: str) -> str: ...
    def packages(self) -> str: ...
    def definitions(self, api: str) -> str: ...
    def take_record(self) -> str | None: ...

@final
class Running:
    def wait(self) -> tuple[str, str]: ...
    def notify(self, deliver: Callable[[tuple[str, str]], object]) -> None: ...
    def answer(self, approved: bool) -> None: ...
    def cancel(self) -> None: ...
