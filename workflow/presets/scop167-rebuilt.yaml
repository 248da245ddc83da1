# The whole comparison of docs/results.md, on data that anyone can download, with its settings fixed.
preset: scop167-tuned
data: {source: scop167-rebuilt}
extension: {database: swissprot}
