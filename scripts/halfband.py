"""Designs the half-band filters of engine/nodes/oversampling.py, and prints their coefficients.

An elliptic half-band filter has its poles on the imaginary axis, and is the mean of two chains of
allpasses whose coefficients are those poles' squared radii, taken in turn.
"""

import numpy as np
from scipy.special import ellipj, ellipk


def design(count, pass_edge):
    k = np.tan(np.pi * pass_edge) ** 2
    sn, cn, dn, _ = ellipj(2 * np.arange(1, count + 1) * ellipk(k * k) / (2 * count + 1), k * k)
    x = cn * dn / (1 + k * sn * sn)
    return (1 - x) / (1 + x)


if __name__ == "__main__":
    for count, rate in [(4, 96_000), (5, 96_000), (2, 192_000)]:
        print(design(count, 20_000 / rate).round(8).tolist())
