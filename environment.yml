# From the repository's root: conda env create -f environment.yml
name: repro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - filelock>=3.13
  - joblib>=1.4
  - matplotlib-base>=3.9
  - networkx>=3.5
  - numpy>=2.0
  - pandas>=2.2.2
  - platformdirs>=4.0
  - pooch>=1.8
  - psutil>=5.9
  - pyarrow>=16
  - pytorch>=2.11 # the solver takes a CUDA build only where there is a driver
  - pytorch_geometric>=2.7
  - rdkit>=2025.3
  - rich>=13.7
  - safetensors>=0.4.5
  - scikit-learn>=1.5
  - scipy>=1.13
  - threadpoolctl>=3.5
  - typer>=0.16
  # The book
  - ipykernel>=6.29
  - jupyter-book>=1.0.4,<2
  - papermill>=2.6
  - pip
  - pip:
      # This package, and with it what conda-forge lacks: fcd-torch, qm9pack and sphinx-mathjax-offline
      - -e .[book]
