# The few-shot task's own loss and nothing more. Its keys are under `prototype`.
_target_: boxexp.objectives.Prototype
temperature: ${oc.select:prototype.temperature,1.0}
squared: ${oc.select:prototype.squared,false}
