# The sensitivity and the E-values of `proteinreg search`, beside other tools. See docs/search.md.
# Downloads: ESM-2, about 130 MB, and about 10 MB of data
# Cost: about a core-hour
sensitivity:
  # Settings were chosen on `development`, a third of the folds outside SCOPe40-test, which may be listed too.
  problems: [scope40-test, proteins, scop40c, scop40c-test, reversed, shuffled]
  tools: [proteinreg, proteinreg-iterated, phmmer, jackhmmer, mmseqs2]   # the last needs the program mmseqs
  # most_queries: 50          # for a quick trial, with
  # most_targets: 200
  # esm2: facebook/esm2_t12_35M_UR50D   # or a folder with a copy of it
threads: 8                    # cores for each job, if there are that many
