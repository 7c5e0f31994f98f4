"""The commands: one short module each. Listing them imports none, so that --help is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from afrocorpus.commands.declaration import Command

# In the order of the path from the web to a model.
COMMANDS = {
    "sources": "List what is known to exist for a language.",
    "crawl": "Collect text from sites, files, eBible and the Hugging Face Hub.",
    "convert": "Read any supported files and write them in another format.",
    "align": "Pair texts with their translations, by verse, sentence or line.",
    "learn": "Learn a profile and an identifier for a language, from trusted text.",
    "langid": "Identify each record's language, and keep the ones you want.",
    "clean": "Repair text and filter records.",
    "dedupe": "Remove duplicate records.",
    "split": "Divide records into train, dev and test, with no leak between them.",
    "mix": "Repeat, sample and shuffle sources into one training set.",
    "tokenizer": "Train a tokenizer that loses no text.",
    "build-instruct": "Turn pairs and labelled data into instructions, with native prompts.",
    "templates": "Write a language's prompt templates as a sheet to edit.",
    "train": "Train a language model, a translator, an encoder or a classifier.",
    "evaluate": "Score a model on test data, beside other models.",
    "predict": "Use a model to continue, translate, fill in or classify text.",
    "report": "Describe a corpus or compare runs, in tables and in an offline page.",
    "audit": "Draw a sample for speakers to judge, and read their verdicts back.",
    "run": "Run a recipe: several commands in a row, skipping those already done.",
}


def load(name: str) -> "Command":
    function = name.replace("-", "_")
    # A recipe runs commands, so it lives in the layer above them.
    module = "afrocorpus.recipe.run" if name == "run" else f"afrocorpus.commands.{function}"
    return getattr(import_module(module), function)
