packages:
  - packages/*
  - apps/*
  - tests
  - bench

allowBuilds:
  esbuild: true
  msgpackr-extract: false
  usearch: false
