"""From records to findings. All of it is pure, so that any part of a stored run can be analysed again."""
