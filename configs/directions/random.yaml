# A control, in which directions carry no information.
sources: [random]
