"""Measurements on GraphRCG's recorded models and on real data, stored so that pages need neither.

A probe gives JSON for one benchmark. Its record maps each of its benchmarks to that, and `studies.recorded` reads it.
"""
