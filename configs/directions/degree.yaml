# The end with more edges is the parent.
sources: [degree]
