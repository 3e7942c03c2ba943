# From the root of the repository: conda env create -f environment.yml
name: diffusion-lessons
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu>=2.9
  - numpy
  - matplotlib-base
  - pillow
  - safetensors
  - tqdm
  - typer
  - filelock
  - lazy-loader
  - platformdirs
  - pooch
  - jupyter-book>=1.0.4,<2
  - jupyterlab
  - nbval=0.11.0
  - pip
  - pip:
      - --editable .[book,grading]
