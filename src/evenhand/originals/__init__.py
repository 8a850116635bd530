"""The five studies' own command lines, with their files and printed figures."""
