"""Training runs, the registry of versions, and their snapshots, files and vector tables."""
