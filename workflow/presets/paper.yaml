# The paper's protocol for Table 3: ASTRAL's official file, its negatives, UniRef50 and every point of each grid.
benchmark: paper
data: {source: astral-1.67, negatives: ratio}
extension: {database: uniref50}
tuning: {strategy: full}
