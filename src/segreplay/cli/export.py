"""Write a model as one ONNX file, with its class names and preprocessing in the file's metadata."""

from argparse import ArgumentParser, Namespace

from segreplay.cli.options import add_model, add_output, document

EXAMPLES = """examples:
  segreplay export model -o model.onnx"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    add_model(parser)
    add_output(parser, "FILE.onnx", "the file to write")


def run(arguments: Namespace) -> None:
    from segreplay.api import export

    metadata = export(arguments.model, arguments.out)
    print(f"Wrote {arguments.out}.")
    for key, value in metadata.items():
        print(f"{key}: {value}")
