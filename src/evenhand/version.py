"""The version of both distributions, evenhand and evenhand-skinny. Their builds read it here."""

VERSION = "0.1.0"
