# Leaves are children, then what is a leaf without them, and so on.
sources: [peeling]
