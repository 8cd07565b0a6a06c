"""GraphRCG's speed: ours beside the `paper` preset and beside another scorer, each pair timed in one run.

Every module imports without RDKit. `rates.measure` works from prepared graphs, and `steps.draw` from the weights alone.
"""
