# RMSprop along geodesics. It is only for geometry=lorentz with encoder=shallow, and refines points from start_from.
_target_: boxexp.tasks.graph.refinement.LorentzRMSprop
lr: 0.4  # the distance of a usual step
beta: 0.9
eps: 1.0e-5  # a point with a smaller gradient hardly moves; with much less, all points drift outwards
