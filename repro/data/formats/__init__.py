"""One file format a module, and what they share. `repro.data.files` picks among them."""
