_target_: boxexp.tasks.graph.GraphTask
