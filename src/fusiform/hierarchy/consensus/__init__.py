"""The consensus: which windows of a photo hold a face."""
