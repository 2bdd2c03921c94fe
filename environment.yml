# All that the build and the tests need, for any Linux and without root:
#
#   micromamba create -f environment.yml    (or: conda env create -f environment.yml)
#   micromamba activate dimsat
name: dimsat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx>=12
  - cmake>=3.22
  - ninja
  - ccache
  - libabseil>=20220623
  - libz3
  - simdjson>=3
  - cli11>=2.1
  - gtest>=1.11
  - benchmark
