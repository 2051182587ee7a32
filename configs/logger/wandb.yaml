_target_: pytorch_lightning.loggers.WandbLogger
project: boxexp
entity: null
name: null
group: null
offline: false
