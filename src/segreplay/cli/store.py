"""Show the size of the store, or prune it. The store holds downloads and what models computed from photos.
It is $SEGREPLAY_STORE, or data/store in a project, or else segreplay in the user's cache folder.
Pruning costs only time: a run fetches or computes again what it still needs."""

from argparse import ArgumentParser, Namespace

from segreplay.cli.options import document

EXAMPLES = """examples:
  segreplay store size
  segreplay store prune --older-than 30 --source flickr
  segreplay store prune --older-than 0
  segreplay store remove https://www.flickr.com/photos/someone/12345"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    actions = parser.add_subparsers(title="actions", dest="action", metavar="ACTION", required=True)
    actions.add_parser("size", help="list what the store holds")
    prune = actions.add_parser("prune", help="delete by age, by source, or by both")
    prune.add_argument("--older-than", type=float, metavar="DAYS", help="0 takes everything")
    prune.add_argument(
        "--source", choices=("folder", "flickr", "wikimedia"), help="only that source's photos"
    )
    remove = actions.add_parser("remove", help="delete a photo and its copies, and never use them again")
    remove.add_argument("photo", metavar="PHOTO", help="its hash, its URL, its page's URL, or a file")


def run(arguments: Namespace) -> None:
    from segreplay.api.places import open_store
    from segreplay.evaluation.terminal import text_table
    from segreplay.upkeep import prune, remove_photo, usage

    store = open_store()
    if arguments.action == "size":
        spaces = usage(store)
        rows = [[space, f"{used.count:,}", _megabytes(used.bytes)] for space, used in spaces.items()]
        print(text_table(["kind", "items", "MB"], rows))
        print(f"\n{store.root}: {_megabytes(sum(used.bytes for used in spaces.values()))} MB")
        return
    if arguments.action == "prune":
        freed = prune(store, older_than_days=arguments.older_than, source=arguments.source)
    else:
        freed = remove_photo(store, arguments.photo)
    print(f"Deleted {freed.count:,} items, {_megabytes(freed.bytes)} MB, from {store.root}.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f}"
