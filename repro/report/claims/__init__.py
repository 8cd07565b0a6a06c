"""The claims of both papers, each with its evidence from the recorded runs and the verdict that follows from it."""
