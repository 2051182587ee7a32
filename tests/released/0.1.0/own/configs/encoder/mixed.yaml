_target_: ideas.MixedEncoder
