# The environment that Binder builds. Elsewhere: micromamba create -f environment.yml
name: swarmclust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      # The versions in uv.lock. They come as wheels, as they do there, so the BLAS is the same too.
      - joblib==1.6.0
      - matplotlib==3.11.2
      - numpy==2.4.6
      - pandas==3.1.2
      - scikit-learn==1.9.1
      - scikit-posthocs==0.20.0
      - scipy==1.17.1
      - seaborn==0.13.2
      - threadpoolctl==3.8.0
      # The project, with JupyterLab and the rest. Editable, so that a change in src/ takes effect.
      - -e .[lab]
