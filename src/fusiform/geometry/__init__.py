"""Where faces are: alignments, boxes, landmarks, crops and image pyramids."""
