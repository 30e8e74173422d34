"""Everything else is in pyproject.toml."""

from setuptools import Distribution, setup


class WithDataFiles(Distribution):
    # An editable install asks for this name, which setuptools lacks, and so leaves out the data
    # file that enables our Jupyter server extension.
    has_data = Distribution.has_data_files


setup(distclass=WithDataFiles)
