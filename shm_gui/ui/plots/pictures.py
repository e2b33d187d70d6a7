"""Figures as pictures. Call these on the GUI thread."""

from PySide6.QtCore import QBuffer, QRect, QRectF
from PySide6.QtGui import QImage, QPainter

from shm_gui.ui.plots.canvas import Canvas


def canvas_image(canvas: Canvas, scale: float = 2) -> QImage:
    image = QImage(canvas.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    with QPainter(image) as painter:
        canvas.paint_into(painter, QRectF(canvas.rect()))
    return image


def canvas_png(canvas: Canvas) -> bytes:
    buffer = QBuffer()
    canvas_image(canvas).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def canvas_svg(canvas: Canvas) -> bytes:
    from PySide6.QtSvg import QSvgGenerator

    buffer = QBuffer()
    # Only SVG 1.1 can clip the data to the axes.
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(canvas.logicalDpiX())
    svg.setSize(canvas.size())
    svg.setViewBox(QRect(canvas.rect()))
    with QPainter(svg) as painter:
        canvas.paint_into(painter, QRectF(canvas.rect()))
    return bytes(buffer.data().data())
