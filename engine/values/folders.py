"""Which files a caller may reach."""

from dataclasses import dataclass
from pathlib import Path

from .errors import SidemanError, listed, quoted


@dataclass(frozen=True)
class Folders:
    """Relative names start from `base`. `allowed` is None for a user at their own shell."""

    base: str = "."
    allowed: tuple[str, ...] | None = None

    def reach(self, name: str | Path) -> Path:
        """The real path behind a name, if the caller may have it."""
        try:
            path = (Path(self.base) / Path(name).expanduser()).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise SidemanError("bad_file", f"{quoted(name)} is not a usable file name") from error
        if self.allowed is None or any(
            path.is_relative_to(Path(folder).resolve()) for folder in self.allowed
        ):
            return path
        message = f"{quoted(name)} is outside the allowed folders"
        hint = f"Allowed: {listed(self.allowed) or 'none'}. The user can add one with --allow DIR"
        raise SidemanError("path_not_allowed", message, hint)
