"""Give a trained scorer its explainer, in two stages; resumes where it stopped."""

import argparse
from pathlib import Path

from m2t_tool.cli.options import add_hardware, add_model, add_output, add_training_data, positive
from m2t_tool.errors import M2TError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stage",
        choices=["function", "mutation"],
        required=True,
        help="first the adapters alone learn proteins' function; then LoRA learns changes' effects",
    )
    add_model(parser)
    for name, columns in (("labels", "label"), ("notes", "text"), ("questions", "question answer")):
        parser.add_argument(
            f"--{name}", type=Path, metavar="TSV", help=f"protein_id pos wt mt {columns}"
        )
    add_training_data(parser)
    parser.add_argument("--epochs", type=positive, help="default: the recipe's, or 1")
    parser.add_argument("--max-examples", type=positive, metavar="N", help="in an epoch")
    parser.add_argument(
        "--micro-batch",
        type=positive,
        default=8,
        metavar="N",
        help="for a paper's preset: examples in memory at once, which leaves the batch as it is",
    )
    parser.add_argument(
        "--lora-from", metavar="NAME|DIR", help="start from this model's LoRA weights and markers"
    )
    add_output(parser, "DIR", "the folder for the model with its explainer")
    add_hardware(parser, "fp32", "bf16")


def run(options: argparse.Namespace) -> None:
    import torch
    from accelerate import PartialState

    from m2t_tool.cli.options import open_stored
    from m2t_tool.model.saved import open_model
    from m2t_tool.training.explainer import Plan, train_explainer
    from m2t_tool.training.recipe import train_by_recipe
    from m2t_tool.training.recipe_lessons import function_texts, mutation_texts
    from m2t_tool.training.subjects import read_sources

    # Unless it is told of the CPU, accelerate lets each process there believe that it is alone.
    processes = PartialState(cpu=options.device == "cpu" or not torch.cuda.is_available())
    if is_shared := processes.num_processes > 1:
        options.device = processes.device.type
    model, corpus, store = open_stored(options)
    recipe = model.saved.architecture.recipe
    if is_shared and not recipe:
        raise M2TError(f"{model.saved.name} trains on stored features, in one process only")
    sources = read_sources(corpus, store, options.labels, options.notes, options.questions)
    plan = Plan(options.stage, options.epochs, options.max_examples)
    lora_from = options.lora_from and open_model(options.lora_from)
    if not recipe:
        train_explainer(model, store, sources, plan, lora_from, options.output)
        return
    if options.stage == "function":
        lessons = function_texts(corpus, options.context, sources)
    else:
        lessons = mutation_texts(model, recipe, store, sources)
    train_by_recipe(model, recipe, lessons, plan, options.micro_batch, lora_from, options.output)
