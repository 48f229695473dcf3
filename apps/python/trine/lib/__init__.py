"""The compiled module and its libraries. Nothing here is public."""
