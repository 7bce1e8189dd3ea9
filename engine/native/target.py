"""The machine that code is compiled for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str
    lanes: int  # 32-bit floats in one vector register

    @property
    def is_arm(self) -> bool:
        return self.triple.startswith(("arm64", "aarch64"))

    @property
    def is_windows(self) -> bool:
        return "windows" in self.triple
