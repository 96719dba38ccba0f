# All that builds and runs hmppc, for users who are not root. docs/install.md has the commands.
name: hmppc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.25
  - ninja
  - gcc 14.*
  - gxx 14.*
  - gfortran 14.*
  - llvmdev 22.1.*
  - clangdev 22.1.*
  - flang 22.1.*
  - isl
  - libboost-devel
  - cuda-nvcc
  - cuda-nvtx-dev
