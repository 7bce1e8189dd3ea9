"""The flags of a rig that concern OSC. The ports are FAUST's."""

from collections.abc import Sequence
from dataclasses import dataclass

PORT, OUT_PORT, ERROR_PORT = 5510, 5511, 5512


@dataclass(frozen=True)
class OscSettings:
    osc_port: int | None = None
    osc_tcp_port: int | None = None
    osc_out_port: int = OUT_PORT
    osc_error_port: int = ERROR_PORT
    osc_host: Sequence[str] = ()
    osc_xmit: int | None = None
    http_port: int = PORT
    lan: bool = False
    lan_from: Sequence[str] = ()
