"""What PDDM's tables run."""
