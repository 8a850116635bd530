"""Plug-ins that ship with evenhand. They import nothing of it but `evenhand.plugin`."""
