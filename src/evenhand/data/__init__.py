"""Getting items: pinned downloads and the table reader."""
