"""The workflow's config, checked as it loads. Nothing here imports torch: every cluster job parses the config."""
