"""Source localisation, the task on which PDDM's Table 4 judges generated cascades as training data."""
