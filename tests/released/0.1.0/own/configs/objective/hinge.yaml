_target_: ideas.Hinge
intersection: ${intersection}
volume: ${volume}
