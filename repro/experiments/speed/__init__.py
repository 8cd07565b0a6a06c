"""GraphRCG's speed: ours beside the `paper` preset and beside another scorer, each pair timed in one run.

`training`, `sampling` and `rates` import without RDKit, and work from prepared graphs.
"""
