"""The page that `repro evaluate --report` writes."""
