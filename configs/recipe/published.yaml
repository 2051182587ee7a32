# @package _global_
# The settings of the paper, from variant/EXPERIMENT_published.yaml.
{}
