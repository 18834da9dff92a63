"""Teach a model one more class, from photos that show it or from its name alone. No masks are needed.

The old classes are replayed from look-alike photos that the source finds, so the old data is not needed
either. A web source is sent captions of the old photos as queries, and never a photo.
Some look-alikes are kept out of training, to show how far each old class's predictions moved."""

from argparse import ArgumentParser, Namespace

from segreplay.cli.options import (
    add_json,
    add_model,
    add_output,
    add_overrides,
    comma_list,
    document,
    print_json,
)

EXAMPLES = """examples:
  segreplay add-class model train --images train-photos --source photo-archive -o model2
  SEGREPLAY_CONTACT=you@example.org segreplay add-class model2 sofa --source wikimedia -o model3
  segreplay add-class model cone --synonyms 'traffic cone,pylon' -S replay.per_class=200 -o model2"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    add_model(parser)
    add = parser.add_argument
    add("name", metavar="NAME", help="the new class, in plain English")
    add("--images", metavar="DIR", help="photos that each show it (default: ask the source for the name)")
    add(
        "--source",
        metavar="NAME_OR_FOLDER",
        help="wikimedia, flickr, or a folder of assorted photos (default: the one the model last used)",
    )
    add("--synonyms", type=comma_list, default=[], metavar="A,B,...", help="other words for the class")
    add_output(parser, "MODEL2", "the model folder to write; it must be new")
    add_overrides(parser)
    add_json(parser)


def run(arguments: Namespace) -> None:
    from segreplay.api import add_class
    from segreplay.evaluation.terminal import drift_table

    added = add_class(
        arguments.model,
        arguments.name,
        arguments.out,
        images=arguments.images,
        source=arguments.source,
        synonyms=arguments.synonyms,
        overrides=arguments.overrides,
    )
    if arguments.json:
        print_json(added)
        return
    print(
        f"Wrote {arguments.out}: learned {added.name} from {added.photos} photos, replaying {added.replayed}."
    )
    if added.drift:
        print("\nThe old classes before and after, on replay photos that were kept out of training:\n")
        print(drift_table(added.drift, added.name))
    else:
        print("No replay photo could be kept aside, so check the old classes with `segreplay evaluate`.")
