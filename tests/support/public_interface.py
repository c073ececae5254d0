"""Lists the commands, flags, config keys and JSON fields that `namt` exposes."""

import json
import re


def collect_flags(get_output, command=()):
    """Yield "COMMAND FLAG" for each flag in the help of `command` and of its subcommands."""
    options, _, subcommands = get_output(*command, "--help").partition("\nCommands:\n")
    for flags in re.findall(r"(?m)^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)", options):
        yield from (" ".join([*command, flag]) for flag in re.split(", | / ", flags))
    for name in re.findall(r"(?m)^  (\w+)", subcommands):
        yield from collect_flags(get_output, (*command, name))


def collect_config_keys(get_output):
    """Yield each dotted config key, and "KIND NAME.SETTING" for each component setting."""
    schema = json.loads(get_output("plugins", "--schema"))

    def iter_keys(node, prefix):
        reference = node.get("$ref", "").rpartition("/")[2]
        children = [*node.get("anyOf", ()), node.get("items"), node.get("additionalProperties")]
        if reference and not reference.startswith("kind."):
            children.append(schema["$defs"][reference])
        for child in children:
            if isinstance(child, dict):
                yield from iter_keys(child, prefix)
        for key, child in node.get("properties", {}).items():
            yield prefix + key
            yield from iter_keys(child, f"{prefix}{key}.")

    yield from iter_keys(schema, "")
    for name, definition in schema["$defs"].items():
        for case in definition["anyOf"][1]["allOf"] if name.startswith("kind.") else ():
            component = case["if"]["properties"]["use"]["const"]
            yield from iter_keys(case["then"], f"{name.removeprefix('kind.')} {component}.")


def collect_json_fields(value, prefix):
    """Yield the dotted path of each key in `value`, ignoring list indices."""
    if isinstance(value, list):
        for item in value:
            yield from collect_json_fields(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from collect_json_fields(item, f"{prefix}{key}.")


def collect_output_fields(get_output, model, directory):
    """Yield the JSON fields, feature names included, of each command that prints JSON."""
    source, target, glossary = (directory / name for name in ("a.zh", "a.en", "terms.tsv"))
    source.write_text("市长王磊访问了中国。\n", "utf-8")
    target.write_text("The mayor visited a school.\n", "utf-8")
    glossary.write_text("中国\tChina\n", "utf-8")
    check = ["--source", source, "--translation", target, "--glossary", glossary]
    for command, arguments in {
        "translate": [model, "-i", source, "--nbest", "2", "--format", "jsonl"],
        "check": [model, *check, "--format", "jsonl"],
        "names tag": [model, "-i", source],
    }.items():
        for line in get_output(*command.split(), *arguments).splitlines():
            yield from collect_json_fields(json.loads(line), f"{command} ")
