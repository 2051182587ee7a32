"""`boxexp check`."""

import argparse
import logging
from pathlib import Path

from boxexp.errors import optional, require

EXAMPLES = ["volume=mine --config-dir configs", "encoder=gnn encoder.hops=2"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "choice",
        metavar="GROUP=NAME",
        help="a geometry, parameterization, intersection, volume, regularizer, encoder or objective",
    )
    add("overrides", metavar="KEY=VALUE", nargs="*", help="the component's settings, and any components that it needs")
    add("--config-dir", metavar="DIR", type=Path, help="a folder of your own configs")
    add("--tensorflow", action="store_true", help="check a part of a box model on TensorFlow's tensors, not torch's")


def main(args: argparse.Namespace) -> None:
    require("=" in args.choice, "Name a component as GROUP=NAME, such as volume=soft.")
    if args.tensorflow:
        require(
            not args.choice.startswith(("encoder=", "objective=", "geometry=")),
            "Only the parts of a box model run on TensorFlow.",
        )
        optional("tensorflow", "tensorflow")

    from boxexp.checks import GROUPS, check
    from boxexp.checks.frameworks import in_tensorflow, in_torch
    from boxexp.config.composition import config_for
    from boxexp.config.mistakes import explained
    from boxexp.config.overrides import quote_override

    # This experiment sets nothing for any component.
    overrides = ["experiment=wordnet_reachability", args.choice, *map(quote_override, args.overrides)]
    with explained(overrides):
        config = config_for(overrides, args.config_dir)
    for other in (word for word in args.overrides if word.partition("=")[0] in GROUPS):
        logging.getLogger(__name__).info(f"Only {args.choice} is checked. To check {other}, name it first.")
    verdicts = list(check(args.choice.partition("=")[0], config, in_tensorflow if args.tensorflow else in_torch))
    for law, fault in verdicts:
        print(f"FAILS  {law}\n       {fault}" if fault else f"ok     {law}")
    broken = sum(bool(fault) for _, fault in verdicts)
    require(not broken, f"{args.choice} breaks {broken} of its {len(verdicts)} laws.")
