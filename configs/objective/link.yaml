# The link loss with no cone term. Set its keys under `link`.
_target_: boxexp.objectives.Link
radius: ${link.radius}
temperature: ${link.temperature}
negative_weight: ${link.negative_weight}
