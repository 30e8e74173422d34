# From this folder: conda env create -f environment.yml
name: coursekit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cloudpickle>=3.0
  - ipykernel>=6.29
  - ipywidgets>=8.1.2
  - joblib>=1.4
  - jupyter_client>=8.9
  - jupyter_server>=2.19
  - jupyterlab>=4.4
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - mistune>=3.0
  - nbclient>=0.10
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - packaging>=23
  - pandas>=2.2.2
  - pillow>=10.3
  - psutil>=5.9.4
  - scikit-learn>=1.9
  - scipy>=1.15
  - sympy>=1.13
  - tqdm>=4.66
  - pip
  - pip:
      - voila>=0.5.13,<0.6
      - .
