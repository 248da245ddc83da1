# The paper's protocol: ASTRAL's official file, UniRef50, and every point of each grid. It needs a cluster.
benchmark: paper
data: {source: astral-1.67}
extension: {database: uniref50}
tuning: {strategy: full}
