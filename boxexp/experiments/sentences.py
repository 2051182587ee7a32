"""The task of entailment, from its settings."""

from boxexp.encoders import SentenceEncoder
from boxexp.errors import require
from boxexp.experiments.data import load_data
from boxexp.experiments.settings import Settings, build, build_regularizer, check_value, target
from boxexp.runs.sentences import SentenceModel
from boxexp.tasks.entailment import EntailmentTask
from boxexp.tasks.schedule import Schedule


def entailment_task(settings: Settings, schedule: Schedule, processes: int) -> EntailmentTask:
    require(
        issubclass(target("encoder", settings["encoder"]), SentenceEncoder),
        "Sentences need encoder=lstm or encoder=roberta.",
    )
    require(not schedule.warmup_share, "schedule.warmup_share is for the link loss of graphs.")
    geometry, roles = build("geometry", settings["geometry"]), build("entailment", settings["entailment"])
    objective = build("objective", settings["objective"], geometry=geometry)
    require(
        objective.with_directions,
        f"Entailment has a direction, which {type(objective).__name__} ignores. "
        "Use objective=containment, hcone or classifier.",
    )
    regularizer = build_regularizer(settings, geometry)

    batch_size = check_value("data.batch_size", settings["data"]["batch_size"], int)
    split = load_data(settings)
    sentences = split.train.premises + split.train.hypotheses
    encoder = build("encoder", settings["encoder"], roles.width(geometry), sentences)
    model = SentenceModel(encoder, geometry, objective.score, roles).train()

    body = dict.fromkeys(weight for weight in encoder.body.parameters() if weight.requires_grad)
    rest = [
        w for w in dict.fromkeys([*model.parameters(), *objective.parameters()]) if w.requires_grad and w not in body
    ]
    optimizer = build("optimizer", settings["optimizer"], rest)
    optimizer.add_param_group({"params": list(body), "lr": encoder.lr_factor * optimizer.defaults["lr"]})
    return EntailmentTask(
        split, model, objective, regularizer, optimizer, schedule, batch_size, settings["seed"], processes
    )
