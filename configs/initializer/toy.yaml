_target_: boxexp.tasks.starts.ToyBoxes
