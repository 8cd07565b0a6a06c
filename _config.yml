# Paths are relative to book/, which links to this file.
title: GraphRCG and PDDM, reproduced fast
author: the repro authors
copyright: "2027"
only_build_toc_files: true

execute:
  execute_notebooks: cache # _ext/trustworthy.py decides when the cache is out of date
  raise_on_error: true
  show_tb: true
  stderr_output: warn # so that a cell's warning fails the build too
  timeout: -1 # under REPRO_PRESET=cpu, one cell trains for hours

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, linkify, substitution]

bibtex_bibfiles: [references.bib]

# Left out, this would default to Jupyter Book's own repository.
repository:
  url: ""

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc]
  local_extensions:
    trustworthy: _ext
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: literal # for the backticks in docstrings
    html_theme_options:
      navbar_persistent: [] # or a second search box gets a bar of its own
    myst_heading_anchors: 3
    myst_linkify_fuzzy_links: false # or file names such as runs.py would become links
    nb_merge_streams: true
