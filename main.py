"""Starts shm-gui from a checkout: `python main.py [CAMPAIGN]`."""

from shm_gui.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
