"""The owner's settings, and the package's own store."""

from . import host


def setting(name: str) -> str | None:
    """A value from `[packages.NAME.settings]` in the owner's config.toml."""
    return host.current.setting(name)


def kv_get(key: str) -> bytes | None:
    """A stored value. It needs `kv = "private"`."""
    return host.current.kv_get(key)


def kv_set(key: str, value: bytes | None) -> None:
    """Stores a value, or removes the key. It needs `kv = "private"`."""
    host.current.kv_set(key, value)
