"""Reading and writing: photos, folders, XMP, downloads and model files."""
