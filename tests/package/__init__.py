"""Tests of the Python package and of the packages that ship it."""
