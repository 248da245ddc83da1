"""Laying images side by side, as one picture for a report."""

import base64
import io

import numpy as np
from PIL import Image


def as_picture(grid: np.ndarray) -> str:
    """Return a PNG as a data URL, from values in [0, 1] of shape (rows, columns, channels, height, width)."""
    rows, columns, channels, height, width = grid.shape
    pixels = (np.nan_to_num(grid) * 255).round().astype(np.uint8).transpose(0, 3, 1, 4, 2)
    sheet, png = pixels.reshape(rows * height, columns * width, channels), io.BytesIO()
    Image.fromarray(sheet[..., 0] if channels == 1 else sheet).save(png, "png")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
