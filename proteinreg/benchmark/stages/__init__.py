"""What each rule of the workflow does: one function a rule, from input files to output files."""
