"""Find a change that closes a gap, and confirm it on other inputs. `search.py` is the method."""
