"""Designs the band-limited step that `saw` puts at each edge, and prints its coefficients.

The step is S(u) = u * sum(c[k] * (1 - u^2)^k) over u = 0..1, which spans `half_width` samples.
A linear program minimises the loudest harmonic that would fold to below 20 kHz, relative to a
fundamental at the piano's top C, while keeping the response flat up to 15 kHz.
"""

import numpy as np
from numpy.polynomial import Legendre, Polynomial
from scipy.optimize import linprog

TOP_C = 4186
RIPPLE_DB = 0.8


def design(rate, half_width, terms):
    # Even Legendre terms keep the program well conditioned. The first alone sets S(1) = 1.
    basis = [Legendre.basis(2 * k) for k in range(terms)]
    points, weights = np.polynomial.legendre.leggauss(400)
    sampled = np.array([term(points) * weights / 2 for term in basis]).T

    def response(hertz):
        return np.cos(2 * np.pi * np.outer(hertz / rate * half_width, points)) @ sampled

    folding = np.linspace(rate - 20_000, 8 * rate, 6000)
    stop = response(folding) * (TOP_C / folding)[:, None]
    flat = response(np.linspace(0, 15_000, 200))
    worst, free = -np.ones((len(stop), 1)), np.zeros((len(flat), 1))
    ripple = 10 ** (RIPPLE_DB / 20)
    solution = linprog(
        c=[0] * terms + [1],
        A_ub=np.block([[stop, worst], [-stop, worst], [flat, free], [-flat, free]]),
        b_ub=[0] * 2 * len(stop) + [ripple] * len(flat) + [-1 / ripple] * len(flat),
        bounds=[(1, 1)] + [(None, None)] * terms,
    ).x
    kernel = sum(weight * term for weight, term in zip(solution[:-1], basis, strict=True))
    step_over_u = Polynomial(kernel.convert(kind=Polynomial).integ().coef[1::2])
    return step_over_u(Polynomial([1, -1])).coef, 20 * np.log10(solution[-1])


if __name__ == "__main__":
    for rate, half_width, terms in [(44_100, 5.25, 12), (48_000, 4.25, 9), (88_200, 2.25, 6)]:
        coefficients, alias_db = design(rate, half_width, terms)
        numbers = ", ".join(f"{c:.9g}" for c in coefficients)
        print(f"{rate}: ({half_width}, [{numbers}]),  # aliases at {alias_db:.0f} dB")
