_target_: boxexp.tasks.graph.toy.ToyBoxes
