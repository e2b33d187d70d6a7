"""Drawing of figures with pyqtgraph."""
