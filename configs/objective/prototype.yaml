# The prototype loss with no cone term. Set its keys under `prototype`.
_target_: boxexp.objectives.Prototype
temperature: ${oc.select:prototype.temperature,1.0}
squared: ${oc.select:prototype.squared,false}
