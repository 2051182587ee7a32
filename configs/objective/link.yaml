# The task's own loss and nothing more. Its keys are under `link`.
_target_: boxexp.objectives.Link
radius: ${link.radius}
temperature: ${link.temperature}
negative_weight: ${link.negative_weight}
