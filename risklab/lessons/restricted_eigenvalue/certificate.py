"""The proof of the certificate, on the cone view's design with n = 2, d = 3 and S = {1}."""

from dataclasses import replace

import numpy as np

from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette
from risklab.lessons.restricted_eigenvalue.picture import ALPHA, TILT, TURN
from risklab.lessons.shared.curvature import format_bound
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_SEMICIRCLE = np.linspace(0, np.pi, 41)
_VERTICES = np.array([[1, 0], [0, 1], [-1, 0], [0, -1], [1, 0]])  # of the unit ℓ₁ ball


class CertificateSettings(Settings):
    normal = Number("normal", -45.0, 45.0, default=0.0, step=0.5)
    tilt = replace(TILT, default=10.0)
    second = Number("second", -4.0, 4.0, default=1.0, step=0.1)
    third = Number("third", -4.0, 4.0, default=0.5, step=0.1)
    turn = mark_advanced(replace(TURN, default=20.0))
    alpha = mark_advanced(ALPHA)


def make_scaled_design(tilt: float, turn: float) -> FloatArray:
    """Return X/√n, whose two orthonormal rows are orthogonal to the flat direction."""
    (cos_tilt, cos_turn), (sin_tilt, sin_turn) = (
        function(np.radians([tilt, turn])) for function in (np.cos, np.sin)
    )
    return np.array(
        [[cos_tilt, -sin_tilt * cos_turn, -sin_tilt * sin_turn], [0, -sin_turn, cos_turn]]
    )


def _compute_distance_to_polygon(vertices: FloatArray) -> float:
    """Compute the distance from the origin to a closed convex polygon."""
    starts, edges = vertices[:-1], np.diff(vertices, axis=0)
    orientations = starts[:, 0] * edges[:, 1] - starts[:, 1] * edges[:, 0]
    if orientations.min() > 0 or orientations.max() < 0:
        return 0.0
    lengths = np.maximum((edges**2).sum(axis=1), 1e-30)
    fractions = np.clip(-(starts * edges).sum(axis=1) / lengths, 0, 1)
    return round(float(np.linalg.norm(starts + fractions[:, None] * edges, axis=1).min()), 12)


def _make_chart(text: Text, points: FloatArray) -> Chart:
    """Return a chart that contains `points`. The first observation is on the vertical axis."""
    width = float(np.ceil(max(np.abs(points[:, 1]).max(), 3)))
    low, high = np.floor(2 * points[:, 0].min()) / 2, np.ceil(2 * points[:, 0].max()) / 2
    y_axis = Axis(text("image.first"), min(float(low), -0.5), max(float(high), 2))
    chart = Chart(text, "image", Axis(text("image.second"), -width, width), y_axis)
    chart.has_equal_scales = True
    return chart


def build_certificate(settings: CertificateSettings, text: Text) -> Scene:
    design, alpha = make_scaled_design(settings.tilt, settings.turn), settings.alpha
    angle = np.radians(settings.normal)
    normal = np.array([np.cos(angle), np.sin(angle)])
    products = normal @ design
    largest_product = np.abs(products[1:]).max()
    polygon = design[:, 0] + alpha * _VERTICES @ design[:, 1:].T
    phi = _compute_distance_to_polygon(polygon)
    fit = design @ [1, settings.second, settings.third]
    off_norm = abs(settings.second) + abs(settings.third)
    projection = round(float(normal @ fit), 12)
    holder_bound, level = (
        round(float(products[0] - norm * largest_product), 12) for norm in (off_norm, alpha)
    )

    chart = _make_chart(text, np.vstack([polygon, fit]))
    tangent = np.linspace(-12, 12, 121)[:, None] * [-normal[1], normal[0]]
    chart.add_line([0, normal[1]], [0, normal[0]], "ω", palette.GREY, "guide", at=None)
    chart.add_points(0, 0, "0", palette.INK, "guide", at=None)
    for name, offset, colour, at, step_numbers in (
        ("projection", projection, palette.RED, None, (1, 2)),
        ("holder", holder_bound, palette.PURPLE, None, (2, 3)),
        ("level", level, palette.GREEN, 0.08, (3, 4)),
    ):
        with chart.highlight_at(*step_numbers):
            (y, x), label = (offset * normal + tangent).T, text(f"image.{name}")
            chart.add_line(x, y, label, colour, "bound", at=at, side="below", weight=0.6)
    with chart.highlight_at(1):
        chart.add_marker(fit[1], fit[0], "XΔ/√n", palette.RED)
    with chart.highlight_at(3, 4):
        chart.add_line(polygon[:, 1], polygon[:, 0], text("cone.cone"), palette.BLUE, at=0.67)
    with chart.highlight_at(4):
        x, y = phi * np.cos(_SEMICIRCLE), phi * np.sin(_SEMICIRCLE)
        chart.add_line(x, y, text("image.radius"), palette.BLUE, at=0.7, side="below", weight=0.4)
    key = "proves" if level > 1e-12 else "too_weak" if phi else "impossible"
    readout = text(
        f"certificate.{key}",
        level=format_bound(level, is_upper=False),
        phi=format_number(phi, 3),
    )
    is_outside = off_norm > alpha + 1e-9
    notices = [text("certificate.outside", norm=off_norm, alpha=alpha)] * is_outside
    steps = [
        ProofStep(float(np.linalg.norm(fit)), "≥", projection),
        ProofStep(projection, "≥", holder_bound),
        ProofStep(holder_bound, "≥", level),
        ProofStep(phi, "≥", level),
    ]
    return Scene([chart], readout, notices, steps)


CERTIFICATE = View(
    "certificate",
    CertificateSettings,
    build_certificate,
    code="""
        from riskcore.simulation.curvature import valley

        flat = valley(tilt, turn, alpha).null_direction
        X = np.sqrt(2) * np.linalg.svd(flat[None])[2][1:]  # XᵀX/n = I − flat·flatᵀ
        phi = np.sqrt(riskcore.compatibility_constant(X, [0], alpha).upper)
    """,
)
