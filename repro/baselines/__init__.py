"""The cascade generators that PDDM is compared with, one file a method."""
