# @package _global_
# The settings in the experiment's own file, which suit a laptop.
{}
