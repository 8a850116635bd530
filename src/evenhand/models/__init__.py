"""Models answer requests. `requests` says what can be asked, and `protocol` what a back end must offer."""
