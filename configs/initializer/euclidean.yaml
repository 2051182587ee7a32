_target_: boxexp.tasks.starts.UniformPoints
scale: 0.1
