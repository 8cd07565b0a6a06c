"""PDDM: a prior-based diffusion that draws a propagation tree on given users."""
