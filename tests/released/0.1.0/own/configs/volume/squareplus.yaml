_target_: ideas.SquareplusVolume
b: 0.1
