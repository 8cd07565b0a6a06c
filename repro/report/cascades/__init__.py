"""What PDDM's chapter and tables show."""
