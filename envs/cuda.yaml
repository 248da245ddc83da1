channels: [conda-forge]
dependencies: [python]
