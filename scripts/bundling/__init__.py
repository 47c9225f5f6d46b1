"""Puts shared libraries and their notices into the package and the wheel."""
